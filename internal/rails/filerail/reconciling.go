package filerail

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
)

// longestWait is how long a statement waits for its money to be booked, and then for its report.
const longestWait = 15 * time.Minute

// reconciling is a statement whose news has been handed over. It stays in the inbox until it has its report,
// so a crash only makes it begin again.
type reconciling struct {
	outcome
	since time.Time
	// run is its reconciliation, once that is started.
	run process.Reference
}

// reconcile takes a statement as far as it can go now, and reports whether it is through.
func (in *Inbox) reconcile(ctx context.Context, file *sighting, now time.Time) (through bool, err error) {
	r := file.reconciling
	overdue := now.Sub(r.since) > longestWait
	// Until its money is in the ledger, a line would be a break.
	for len(r.moving) > 0 && !overdue {
		next := r.moving[:min(atOnce, len(r.moving))]
		resting, err := in.resting(ctx, next)
		if r.moving = r.moving[resting:]; err != nil || resting < len(next) {
			return false, err
		}
	}
	if r.run == "" {
		if r.run, err = in.startReconciling(ctx, file); err != nil {
			return false, err
		}
	}
	record, err := in.DB.RecordByReference(ctx, r.run)
	return err == nil && (overdue || atRest(record.Status)), err
}

func (in *Inbox) startReconciling(ctx context.Context, file *sighting) (process.Reference, error) {
	content, err := os.Open(in.path(file.Name()))
	if err != nil {
		return "", err
	}
	defer content.Close()
	hash, _, err := in.DB.PutFile(ctx, content)
	if err != nil {
		return "", err
	}
	if !in.holds(file) {
		return "", errChanged
	}
	return in.Reconcile(ctx, hash, file.Name())
}

// movement is money that a file tells of: a payment's, or a credit's.
type movement struct {
	partner process.Partner
	payment process.Reference
	credit  credits.ID
}

func movementOf(e Event) (m movement, moves bool) {
	if e.Type == callback.TransferSettled {
		return movement{payment: e.Reference}, true
	}
	// A credit with no type was set going by another file, perhaps just now.
	return movement{payment: e.Reference, credit: credits.ID(e.ID)}, e.ID != "" && e.Type != callback.TransferNoted && e.Type != callback.TransferDeclined
}

// resting counts how many of the first movements rest.
func (in *Inbox) resting(ctx context.Context, movements []movement) (int, error) {
	references := make([]process.Reference, len(movements))
	for i, m := range movements {
		references[i] = m.payment
	}
	payments, err := recordsOf(ctx, in.DB, references)
	if err != nil {
		return 0, err
	}
	for i, m := range movements {
		if rests, err := in.rests(ctx, m, payments[m.payment]); err != nil || !rests {
			return i, err
		}
	}
	return len(movements), nil
}

// rests reports whether the money is booked, or else waits for a person.
func (in *Inbox) rests(ctx context.Context, m movement, payment store.Record) (bool, error) {
	if m.credit != "" {
		s, err := credits.Process(ctx, in.DB, m.partner, m.credit, m.payment)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return true, nil
		case err != nil || atRest(s) || s.GetReturn() == nil:
			return atRest(s), err
		}
	}
	if payment.Status == nil {
		return false, store.ErrNotFound
	}
	if slices.ContainsFunc(payment.GetDecisions(), func(d *pb.Decision) bool { return d.GetOutcome() == process.Pending }) {
		return false, nil
	}
	// A return waits for as long as its payment does.
	needsPerson := payment.GetWait() != nil && payment.GetWait().GetKind() != pb.Wait_WAIT_SETTLEMENT
	return needsPerson || m.credit == "" && process.Ended(payment.Status), nil
}

func atRest(s *pb.Status) bool { return process.Ended(s) || s.GetWait() != nil }
