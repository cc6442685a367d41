package sluice

import (
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/workflows"
)

// Run is a process under way, as its workflow sees it.
//
// WaitUntil, Approval, Pay and Step report whether the process goes on. A maker can cancel it at any time. Once it
// has been stopped, by that or otherwise, they do nothing and return false, and the workflow should return [Stopped].
type Run[M proto.Message] struct {
	run     *workflows.Outside
	message M
}

// Message is the request and all the state that there is. Change its found fields in place: they are stored at the
// next wait or step. A change to another field halts the process until the code is mended.
func (r *Run[M]) Message() M { return r.message }

// Now is the time, as it was when the workflow first came here.
func (r *Run[M]) Now() time.Time { return r.run.Now() }

// StartedAt is when the process was started.
func (r *Run[M]) StartedAt() time.Time { return r.run.StartedAt() }

// WaitUntil waits in WAIT_SCHEDULE. A time that has passed is no wait.
func (r *Run[M]) WaitUntil(due time.Time) bool { return r.run.WaitUntil(due) }

// Approval waits for one approver other than the starter. A rejection, or the configured deadline, ends the process.
// Each call asks anew, and none stands in for the approval that a payment needs.
func (r *Run[M]) Approval() bool { return r.run.Approval() }

// Pay starts an ordinary payment in the starter's name, under the limits and lists of that moment. It does not wait
// for the payment's end, and cancelling the process does not cancel it.
//
// The payment's id is ID~KEY. A key that is not 1 to 64 letters, digits, "_", "." or "-" is replaced by its hash.
// The same key with the same payment starts nothing new. With another payment, or with one that Start would refuse,
// the process ends with REASON_PAYMENT_REFUSED.
func (r *Run[M]) Pay(key string, payment *pb.Payment) bool { return r.run.Pay(key, payment) }

// Step runs one of the spec's Steps until it works. After a [Final] error the process ends with REASON_STEP_FAILED.
func (r *Run[M]) Step(name string) bool { return r.run.Step(name) }

// IsLong reports whether the workflow should return [Continue]. A loop must ask at each turn.
func (r *Run[M]) IsLong() bool { return r.run.IsLong() }

// Ending is what a workflow returns.
type Ending int

const (
	// Stopped is for when a method of Run has returned false. Sluice knows why. At any other time it cancels the process.
	Stopped Ending = iota
	// Completed ends the process as asked.
	Completed
	// Continue calls the workflow again with the same message and an empty history, so that it can run for years.
	Continue
)

func (e Ending) inside() process.Ending {
	switch e {
	case Completed:
		return process.Completed
	case Continue:
		return workflows.Continue
	default:
		return process.Cancelled
	}
}
