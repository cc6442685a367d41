package reconcile

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Match checks the rows after one number, up to another, by their references.
func (r Run) Match(ctx context.Context, after, last int64) error {
	if err := r.collect(ctx); err != nil {
		return err
	}
	return r.eachLine(ctx, after, last, unchecked, func(ctx context.Context, tx store.Tx, l *line) error {
		switch news, err := r.isNews(ctx, tx, l.fingerprint); {
		case err != nil:
			return err
		case !news:
			l.result = pb.Result_RESULT_SEEN_BEFORE
		case l.why != "":
			l.result = pb.Result_RESULT_OUT_OF_BALANCE
		case l.reference == "":
			l.result = unplaced
		default:
			return r.byReference(ctx, tx, l)
		}
		return nil
	})
}

// isNews counts a line, and reports whether this file has it more often than any other has had.
func (r Run) isNews(ctx context.Context, tx store.Tx, fingerprint string) (bool, error) {
	if _, err := tx.ExecContext(ctx, `INSERT INTO seen_lines (fingerprint, run, times) VALUES ($1, $2, 1)
		ON CONFLICT (fingerprint, run) DO UPDATE SET times = seen_lines.times + 1`, fingerprint, r.Reference); err != nil {
		return false, err
	}
	return store.One(ctx, tx, store.Value[bool], `SELECT MAX(CASE WHEN run = $2 THEN times ELSE 0 END) > MAX(CASE WHEN run = $2 THEN 0 ELSE times END)
		FROM seen_lines WHERE fingerprint = $1`, fingerprint, r.Reference)
}

func (r Run) byReference(ctx context.Context, tx store.Tx, l *line) error {
	named, err := store.All(ctx, tx, scanItem, selectItems+`WHERE known_as = $1`, l.reference)
	if err != nil {
		return err
	}
	// A payment and its return share a reference.
	named = slices.DeleteFunc(named, func(i item) bool { return i.amount.Minor < 0 != (l.amount.Minor < 0) })
	open := slices.DeleteFunc(slices.Clone(named), func(i item) bool { return i.matched })
	same := func(i item) bool { return i.amount == l.amount }

	switch exact, again := slices.IndexFunc(open, same), slices.IndexFunc(named, same); {
	case len(named) == 0:
		return r.unrecorded(ctx, tx, l)
	case exact >= 0:
		l.result, l.item = pb.Result_RESULT_MATCHED, open[exact]
	case again >= 0 || len(open) == 0:
		l.result, l.item, l.why = pb.Result_RESULT_DUPLICATE, named[max(0, again)], "another line of the bank's has matched this already"
	case len(open) == 1:
		l.result, l.item = pb.Result_RESULT_OTHER_AMOUNT, open[0]
	default:
		l.result, l.why = pb.Result_RESULT_BANK_ONLY, "the ledger has several with this reference, and none with this amount"
	}
	return nil
}

// unrecorded deals with a reference that the ledger has not posted. If it is a payment that still
// waits to hear from its rail, the debit is its settlement.
func (r Run) unrecorded(ctx context.Context, tx store.Tx, l *line) error {
	l.result = unplaced
	reference := process.Reference(l.reference)
	submitted, err := tx.Submitted(ctx, reference)
	if err != nil || !submitted || l.amount.Minor > 0 {
		return err
	}
	record, err := tx.Lock(ctx, reference)
	payment := record.GetPayment()
	if err != nil || payment == nil {
		return err
	}
	l.item.reference = reference
	if process.Ended(record.Status) && !process.Paid(record.Status) {
		l.result, l.why = pb.Result_RESULT_BANK_ONLY, "the payment ended "+process.Word(record.GetState())+", and its money was given back"
		return nil
	}

	// The item is made here, ahead of its entry, so that this line has used it up.
	moved := process.Moved(payment)
	l.item.movement, l.item.amount = ledger.Hold{Reference: reference}.EndKey(), money.Amount{Minor: -moved.Minor, Currency: moved.Currency}
	if l.result = pb.Result_RESULT_MATCHED; l.item.amount != l.amount {
		l.result = pb.Result_RESULT_OTHER_AMOUNT
	}
	if _, err := tx.ExecContext(ctx, `INSERT INTO rail_items (`+itemColumns+`, reported) VALUES ($1, $2, $3, $4, $4, $5, TRUE, FALSE) ON CONFLICT DO NOTHING`,
		l.item.movement, moved.Currency, -moved.Minor, reference, time.Now().UnixMicro()); err != nil || process.Ended(record.Status) {
		return err
	}
	// A server's sweep takes it from here.
	l.why = "sent to the payment as its settlement"
	return tx.PutDecision(ctx, reference, &pb.Decision{
		DecisionId: "statement-" + string(r.Reference), Reference: l.reference, Actor: &pb.Actor{Subject: payment.GetRail(), Partner: true},
		Time: timestamppb.Now(), Wait: pb.Wait_WAIT_SETTLEMENT, Verdict: process.Approve, Outcome: process.Pending,
		Amount: money.Amount{Minor: -l.amount.Minor, Currency: l.amount.Currency}.Proto(), Comment: "on the statement of reconciliation " + string(r.Reference),
	})
}
