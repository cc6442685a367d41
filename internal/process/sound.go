package process

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
)

// CheckStored checks what the code takes for granted of a status that it wrote itself.
func CheckStored(s *pb.Status) error {
	if !slices.Contains(storedKinds, s.GetKind()) || chosen(s.ProtoReflect()) == nil {
		return errors.New("its status is of no known kind")
	}
	for _, d := range s.GetDecisions() {
		if err := CheckStoredDecision(d); err != nil {
			return err
		}
	}
	return checkAmounts(s.ProtoReflect().Get(chosen(s.ProtoReflect())).Message())
}

// CheckStoredDecision is CheckStored for one decision.
func CheckStoredDecision(d *pb.Decision) error {
	if d.GetActor() == nil {
		return errors.New("a decision has no actor")
	}
	return checkAmounts(d.ProtoReflect())
}

func checkAmounts(m protoreflect.Message) error {
	for i, fields := 0, m.Descriptor().Fields(); i < fields.Len(); i++ {
		field := fields.Get(i)
		if field.Message() != moneyMessage || field.IsList() || !m.Has(field) {
			continue
		}
		amount, _ := m.Get(field).Message().Interface().(*pb.Money)
		if _, err := money.Currency(amount.GetCurrency()).ParseSigned(amount.GetValue()); err != nil {
			return fmt.Errorf("its %s is no amount of money", field.JSONName())
		}
	}
	return nil
}

var (
	storedKinds  = KindEnums()
	moneyMessage = (&pb.Money{}).ProtoReflect().Descriptor()
)
