// Package rail sends payments to the partners that carry them.
package rail

import (
	"context"
	"errors"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Rail is a partner that moves money. An error from it means that nothing is known: it is never a decline.
type Rail interface {
	// Send orders a transfer, with its reference as the idempotency key.
	Send(ctx context.Context, t Transfer) (Answer, error)
	// LookUp says what became of a transfer.
	LookUp(ctx context.Context, reference process.Reference) (Answer, error)
	// Recall takes back whatever of a transfer is still on Sluice's side, for good. It answers Withheld if the
	// transfer is certain never to have left, and otherwise says what is known, which may be nothing.
	// After an error the transfer may yet go.
	Recall(ctx context.Context, reference process.Reference) (Answer, error)
	// KeyLife is how long after a first Send another is certain to be recognised.
	KeyLife() time.Duration
}

// ErrRefused marks an error that trying again cannot mend. It is no decline either.
var ErrRefused = errors.New("the rail cannot take the order")

// State is what the rail knows of a transfer.
type State string

const (
	// Pending is accepted, which is not settled.
	Pending State = "pending"
	// Settled means that the money left.
	Settled State = "settled"
	// Declined means that the money did not leave, and never will.
	Declined State = "declined"
	// Returned means that the money left, and has come back.
	Returned State = "returned"
	// NotFound means that the rail has no such transfer now. One may still be on its way to it.
	NotFound State = "not found"
	// Withheld is Sluice's own word, never a rail's: nothing was sent, and nothing will be.
	Withheld State = "withheld"
	// Refused is Sluice's own word for a call that ended in ErrRefused.
	Refused State = "refused"
)

// Answer is the rail's word on a transfer.
type Answer struct {
	Reference process.Reference `json:"reference"`
	// Amount is what the rail moved, or will.
	Amount money.Amount `json:"amount"`
	State  State        `json:"state"`
	// Code is the scheme's for a decline, such as AC04.
	Code string `json:"code,omitempty"`
	// ExecutionDate is Sluice's own addition to the answer to a send.
	ExecutionDate string `json:"executionDate,omitempty"`
	// Queued is Sluice's own addition too: the transfer is Pending, and its file has yet to go.
	Queued bool `json:"queued,omitempty"`
}

// Left reports whether the money left.
func (a Answer) Left() bool { return a.State == Settled || a.State == Returned }

// Known reports whether the rail has the transfer, and so has said or will say what became of it.
func (a Answer) Known() bool { return a.Left() || a.State == Pending || a.State == Declined }
