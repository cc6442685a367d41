package custom

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// The message is in the history once for each step, and in every event of the process.
const (
	maxRequestBytes = 32 << 10
	maxMessageBytes = 64 << 10
)

// Keep puts a changed message into its status. The request must stay as it was, or a repeated Start would be
// refused, and an approver could not rely on what they had seen.
func Keep(s *pb.Status, message proto.Message) error {
	if before, err := process.Content(s); err != nil || proto.Equal(before, message) {
		return err
	}
	if size := proto.Size(message); size > maxMessageBytes {
		return fmt.Errorf("the %s has grown to %d bytes, and the limit is %d", proto.MessageName(message), size, maxMessageBytes)
	}
	changed := &pb.Status{Metadata: s.GetMetadata()}
	if err := process.SetContent(changed, message); err != nil {
		return err
	}
	if !process.SameRequest(s, changed) {
		return fmt.Errorf("a field of %s was changed that lacks the option sluice.v1.found", proto.MessageName(message))
	}
	s.Process = changed.GetProcess()
	s.Version++
	return nil
}

// Step is work that a kind does outside its workflow.
type Step[M proto.Message] func(ctx context.Context, key process.Key, message M) error

// FinalError is a step's error that trying again cannot mend.
type FinalError struct{ Cause error }

func (e FinalError) Error() string { return e.Cause.Error() }

func (e FinalError) Unwrap() error { return e.Cause }

// Stepper is a kind with steps of its own.
type Stepper interface {
	// Step runs one, and puts the message that it leaves into the status.
	Step(ctx context.Context, name string, s *pb.Status) error
}

// Step implements Stepper.
func (k Kind[M]) Step(ctx context.Context, name string, s *pb.Status) error {
	step, ok := k.Spec.Steps[name]
	if !ok {
		return fmt.Errorf("the kind %s has no step %q", k.Spec.Name, name)
	}
	message := Message[M](s)
	if err := step(ctx, process.KeyOf(s), message); err != nil {
		return err
	}
	return Keep(s, message)
}
