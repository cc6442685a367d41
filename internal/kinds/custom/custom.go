// Package custom makes a kind out of the little that a module from outside must say. The rest comes from its message.
package custom

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Spec is a kind from outside, but for its workflow. M is its message, which is both the request and the
// process's state. Fields with the option sluice.v1.found are state alone, and Start refuses them.
type Spec[M proto.Message] struct {
	// Name is the kind's command and its form's address, such as "standing-order".
	Name string
	// About says in a sentence what starting one does.
	About string
	// Check notes what is wrong with a request, under the fields' JSON names, and may tidy it.
	// It must look at nothing else. It is optional.
	Check func(M, *process.Problems)
	// Pays returns a payment like those that the process will start, so that Start refuses what they would fail on. It is optional.
	Pays func(M) *pb.Payment
	// Summary says in a line what the process is about, and Money where its money is.
	Summary, Money func(M) string
	// Approved says what follows an approval. A kind that waits for one should give it.
	Approved string
	// Steps do the kind's own work outside the workflow, such as calling another system. One that fails is tried
	// again, so each must be safe to repeat. What a step changes in its message is kept.
	Steps map[string]func(ctx context.Context, key process.Key, message M) error
}

// Kind is the process.Kind of a Spec.
type Kind[M proto.Message] struct {
	process.NoRules
	Spec Spec[M]
}

// New panics on a spec that lacks something, which is a fault in the program.
func New[M proto.Message](spec Spec[M]) Kind[M] {
	if process.CheckName(spec.Name) != nil || spec.About == "" || spec.Summary == nil || spec.Money == nil {
		panic(fmt.Sprintf(`the kind %q needs a Name such as "standing-order", About, Summary and Money`, spec.Name))
	}
	return Kind[M]{Spec: spec}
}

// Message returns a copy of a process's message. One that cannot be read is empty.
func Message[M proto.Message](s *pb.Status) M {
	var none M
	message := none.ProtoReflect().New().Interface()
	_ = proto.Unmarshal(s.GetCustom().GetValue(), message)
	return message.(M)
}

// Traits implements process.Kind.
func (k Kind[M]) Traits() process.Traits {
	empty := Message[M](nil)
	traits := process.CustomTraits(proto.MessageName(empty), strings.ReplaceAll(k.Spec.Name, "-", " "))
	traits.Message = empty
	return traits
}

// Starter implements process.Kind. Its payments are made in the starter's name.
func (Kind[M]) Starter(*pb.Status) process.Role { return process.Maker }

// Normalise implements process.Kind.
func (k Kind[M]) Normalise(s *pb.Status, problems *process.Problems) {
	message := Message[M](s)
	var found process.Problems
	if k.Spec.Check != nil {
		k.Spec.Check(message, &found)
	}
	if k.Spec.Pays != nil {
		payments.Kind{}.Normalise(payments.Of(s, "", k.Spec.Pays(message)), &found)
	}
	*problems = append(*problems, within(found)...)
	problems.Check("custom", process.SetContent(s, message))
}

// Admit implements process.Kind.
func (k Kind[M]) Admit(ctx context.Context, s *pb.Status, world process.World) error {
	s.Cancellable, s.Policy = true, &pb.Policy{Approvals: 1, ApprovalTimeout: durationpb.New(world.Approval)}
	if k.Spec.Pays == nil {
		return nil
	}
	err := payments.Kind{}.Admit(ctx, payments.Of(s, "", k.Spec.Pays(Message[M](s))), world)
	if found, ok := errors.AsType[process.Problems](err); ok {
		return within(found)
	}
	return err
}

// within puts problems, those of a payment too, under the request's field.
func within(problems process.Problems) process.Problems {
	for i, p := range problems {
		problems[i].Field = "custom." + strings.TrimPrefix(p.Field, "payment.")
	}
	return problems
}

// AfterTermination implements process.Kind. After RETRY the workflow begins again, from the message as last recorded.
func (Kind[M]) AfterTermination(*pb.Status, bool) []pb.Verdict {
	return []pb.Verdict{process.Retry, process.Reject}
}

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
	return process.SetContent(s, message)
}
