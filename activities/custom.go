package activities

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/types/known/anypb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/custom"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Custom does the steps of kinds from outside.
type Custom struct {
	DB       *store.DB
	Temporal *temporalclient.Client
	World    process.World
}

// Unacceptable is the type of an error that no other try can mend.
const Unacceptable = "Unacceptable"

// StartPayment does what the server's Start does, for a payment that a process asks for.
func (c *Custom) StartPayment(ctx context.Context, asked *pb.Status) error {
	err := process.Check(asked)
	if err == nil {
		_, _, err = c.Temporal.Begin(ctx, c.DB, asked, func() error { return process.KindOf(asked).Admit(ctx, asked, c.World) })
	}
	if _, invalid := errors.AsType[process.Problems](err); invalid || errors.Is(err, temporalclient.ErrIDReused) {
		return temporal.NewNonRetryableApplicationError(err.Error(), Unacceptable, nil)
	}
	return err
}

// RunStep runs one of a kind's own steps, and returns the message that it leaves.
func (*Custom) RunStep(ctx context.Context, name string, s *pb.Status) (*anypb.Any, error) {
	defer keepAlive(ctx)()
	kind, ok := process.KindOf(s).(custom.Stepper)
	if !ok {
		return nil, fmt.Errorf("this worker lacks the kind %s", s.GetCustom().MessageName())
	}
	err := kind.Step(ctx, name, s)
	if err == nil {
		return s.GetCustom(), nil
	}
	// Only the words go on, so that no error of another Temporal client's can decide whether the step is tried again.
	_, final := errors.AsType[custom.FinalError](err)
	return nil, temporal.NewApplicationErrorWithOptions(process.Tidy(err.Error(), process.MaxMemo), "", temporal.ApplicationErrorOptions{NonRetryable: final})
}
