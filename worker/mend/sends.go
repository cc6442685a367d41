package mend

import (
	"cmp"
	"context"
	"time"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// express counts a step whose result is unknown as one that reserved and sent. The rail is then asked before
// anything is sent or released.
func (s stores) express(p *subject, step *temporalclient.Step) (writes []write, err error) {
	var order transfer.Order
	var payee process.Party
	var progress activities.Progress
	if err := cmp.Or(step.Arguments(&order, &payee), step.Result(&progress)); err != nil {
		return nil, err
	}
	if !step.Completed {
		progress.Receipt.At, progress.Committed = step.Scheduled, step.Scheduled
	}
	if step.Name == "ReserveScreenSubmit" && (!step.Completed || progress.Receipt.Result == ledger.Reserved) {
		writes = append(writes, write{p, progress.Receipt.At, func(ctx context.Context) error {
			receipt, err := (&activities.Ledger{DB: s.db}).Reserve(ctx, order.Hold)
			return cmp.Or(err, sameResult(step, progress.Receipt, receipt))
		}})
	}
	if progress.Committed.IsZero() {
		return append(writes, s.flag(p, step, payee, progress.Findings)...), nil
	}
	return append(writes, s.send(p, progress.Committed, *cmp.Or(progress.Answer, &rail.Answer{}))...), nil
}

// send notes that a partner may have been sent something. The answer is empty if none is known.
func (s stores) send(p *subject, at time.Time, answer rail.Answer) []write {
	if answer.State == rail.Withheld {
		return nil
	}
	reference := process.ReferenceOf(p.live)
	partner := process.Partner(cmp.Or(p.live.GetPayment().GetRail(), p.live.GetOnboarding().GetVerifier()))
	return []write{{p, at, func(ctx context.Context) error {
		return s.db.Write(ctx, func(tx store.Tx) error {
			lost, err := transfer.NoteSubmission(ctx, tx, reference, partner, at)
			if err != nil || s.partners[partner].Files == nil || !lost && !answer.Known() {
				return err
			}
			return filerail.PutBack(ctx, tx, partner, *s.partners[partner].Files, reference, answer)
		})
	}}}
}
