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
	if !slices.Contains(KindEnums(), s.GetKind()) || chosen(s.ProtoReflect()) == nil {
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

func checkAmounts(m protoreflect.Message) (err error) {
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if inner, ok := value.Interface().(protoreflect.Message); ok {
			if amount, ok := inner.Interface().(*pb.Money); ok {
				if _, bad := money.Currency(amount.GetCurrency()).ParseSigned(amount.GetValue()); bad != nil {
					err = fmt.Errorf("its %s is no amount of money", field.JSONName())
				}
			}
		}
		return err == nil
	})
	return err
}
