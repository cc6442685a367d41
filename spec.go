package sluice

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/custom"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Spec says what a kind accepts and how it is shown. Its form, its flags and the facts on its page come from M.
// Name, About, Summary and Money are required.
type Spec[M proto.Message] struct {
	// Name is the kind's command and its form's address, such as "standing-order".
	Name string
	// About says in a sentence what starting one does.
	About string
	// Check notes what is wrong with a request, and may tidy it. It must look at nothing else, so that a
	// repeated Start gets the same answer.
	Check func(M, Problems)
	// Pays returns a payment like those that the process will start, so that Start refuses what they would fail on.
	// The form then offers the org's accounts for M's field "account".
	Pays func(M) *pb.Payment
	// Summary says in a line what the process is about.
	Summary func(M) string
	// Money says where its money is right now.
	Money func(M) string
	// Approved tells an approver what follows. A kind that calls [Run.Approval] should give it.
	Approved string
	// Steps are what [Run.Step] runs, by name.
	Steps map[string]Step[M]
}

// Step does a kind's own work outside the workflow, such as calling another system. What it writes to the message's
// found fields is kept. It is tried again until it returns nil or a [Final] error, and also after a crash, so it
// must be safe to repeat. An attempt may last two hours, and its context ends if the process is cancelled.
type Step[M proto.Message] func(ctx context.Context, key Key, message M) error

// Key names a process for ever, and so serves as an idempotency key in other systems.
type Key struct{ Org, ID string }

// Final marks a step's error as one that trying again cannot mend. It may be wrapped. Final(nil) is nil.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return custom.FinalError{Cause: err}
}

// Problems collects all that is wrong with a request, so that a form can show it at once. A field is named by its
// path in the message as JSON spells it, such as "beneficiary.name".
type Problems struct{ all *process.Problems }

// Add notes a problem, in words that follow the field's name: "must not be negative".
func (p Problems) Add(field, format string, args ...any) { p.all.Add(field, format, args...) }

// Line checks a line of text of at most limit characters, and returns it tidied.
func (p Problems) Line(field, text string, limit int) string { return p.all.Line(field, text, limit) }

// Money checks an amount greater than zero, and returns it with its currency's decimals.
func (p Problems) Money(field string, amount *pb.Money) *pb.Money { return p.all.Money(field, amount) }

func (s Spec[M]) inside() custom.Spec[M] {
	spec := custom.Spec[M]{
		Name: s.Name, About: s.About, Pays: s.Pays, Summary: s.Summary, Money: s.Money, Approved: s.Approved,
		Steps: map[string]custom.Step[M]{},
	}
	if s.Check != nil {
		spec.Check = func(message M, problems *process.Problems) { s.Check(message, Problems{problems}) }
	}
	for name, step := range s.Steps {
		spec.Steps[name] = func(ctx context.Context, key process.Key, message M) error {
			return step(ctx, Key{string(key.Org), string(key.ID)}, message)
		}
	}
	return spec
}
