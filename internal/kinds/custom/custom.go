// Package custom makes a kind out of the little that a module from outside must say. The rest comes from its message.
package custom

import (
	"cmp"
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

// Spec is a kind from outside, but for its workflow. sluice.Spec is its public face, and explains the fields.
type Spec[M proto.Message] struct {
	Name, About, Approved string
	Check                 func(M, *process.Problems)
	Pays                  func(M) *pb.Payment
	Summary, Money        func(M) string
	Steps                 map[string]Step[M]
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
	if size := proto.Size(message); size > maxRequestBytes {
		problems.Add("custom", "has %d bytes, and the limit is %d", size, maxRequestBytes)
		return
	}
	var found process.Problems
	if k.Spec.Check != nil {
		k.Spec.Check(message, &found)
	}
	if k.Spec.Pays != nil {
		payments.Kind{}.Normalise(k.sample(s, message), &found)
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
	err := payments.Kind{}.Admit(ctx, k.sample(s, Message[M](s)), world)
	if found, ok := errors.AsType[process.Problems](err); ok {
		return within(found)
	}
	return err
}

// sample is a payment like those that the process will start.
func (k Kind[M]) sample(s *pb.Status, message M) *pb.Status {
	return payments.Of(s, "", cmp.Or(k.Spec.Pays(message), &pb.Payment{}))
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
