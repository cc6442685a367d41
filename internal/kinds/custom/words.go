package custom

import (
	"cmp"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Summary implements process.Kind.
func (k Kind[M]) Summary(s *pb.Status) string { return k.Spec.Summary(Message[M](s)) }

// Money implements process.Kind.
func (k Kind[M]) Money(s *pb.Status) string { return k.Spec.Money(Message[M](s)) }

// Account implements process.Kind.
func (k Kind[M]) Account(s *pb.Status) string {
	if k.Spec.Pays == nil {
		return ""
	}
	return k.Spec.Pays(Message[M](s)).GetAccount()
}

// Facts implements process.Kind.
func (k Kind[M]) Facts(s *pb.Status) (f process.Facts) {
	message := Message[M](s).ProtoReflect()
	for _, l := range leaves(message.Descriptor(), nil) {
		if l.path() != "account" || k.Account(s) == "" {
			f.Add(l.label(), l.text(message))
		}
	}
	for _, item := range s.GetTimeline() {
		if item.GetStep() == pb.Step_STEP_PAY && item.GetEndedAt() != nil && item.GetLastError() == "" {
			f.Link("Payment", item.GetName(), s.GetOrg(), item.GetName())
		}
	}
	return f
}

// Stages implements process.Kind. Only the workflow knows them.
func (Kind[M]) Stages(*pb.Status) []process.Stage { return nil }

// Choices implements process.Kind.
func (k Kind[M]) Choices(*pb.Status) process.Choices {
	word := k.Traits().Word
	return process.Choices{
		Approve: process.Meaning{Label: "Approve", Effect: cmp.Or(k.Spec.Approved, "The "+word+" goes on.")},
		Reject:  process.Meaning{Label: "Reject", Effect: "The " + word + " ends as rejected. Any payment that it has started goes on."},
	}
}
