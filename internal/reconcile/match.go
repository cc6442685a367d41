package reconcile

import (
	"cmp"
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
		news, err := r.isNews(ctx, tx, l.fingerprint)
		if err != nil {
			return err
		}
		named, err := namedBy(ctx, tx, l, l.reference, l.bankReference)
		switch {
		case err != nil:
			return err
		case !news:
			metAgain(l, named)
		case l.why != "":
			l.result = pb.Result_RESULT_OUT_OF_BALANCE
		case len(named) > 0:
			r.byReference(l, named)
		default:
			return r.unrecorded(ctx, tx, l, process.Reference(l.reference))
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

// namedBy lists the items known by the first of the names that has any, and that go the line's way:
// a payment and its return share a reference.
func namedBy(ctx context.Context, tx store.Tx, l *line, names ...string) ([]item, error) {
	for _, name := range names {
		if name == "" {
			continue
		}
		named, err := store.All(ctx, tx, scanItem, selectItems+`WHERE known_as = $1`, name)
		named = slices.DeleteFunc(named, func(i item) bool { return i.amount.Minor < 0 != (l.amount.Minor < 0) })
		if err != nil || len(named) > 0 {
			return named, err
		}
	}
	return nil, nil
}

// exact finds an item of the line's amount that is matched, or that is not.
func (l *line) exact(items []item, matched bool) (item, bool) {
	at := slices.IndexFunc(items, func(i item) bool { return i.amount == l.amount && i.matched == matched })
	if at < 0 {
		return item{}, false
	}
	return items[at], true
}

// metAgain is for a line that an earlier file had. The ledger may have caught up with it since.
func metAgain(l *line, named []item) {
	l.result, l.why = pb.Result_RESULT_SEEN_BEFORE, ""
	if used, ok := l.exact(named, true); ok {
		l.item = used
	} else if late, ok := l.exact(named, false); ok {
		l.result, l.item = pb.Result_RESULT_MATCHED, late
	}
}

func (r Run) byReference(l *line, named []item) {
	fresh, isFresh := l.exact(named, false)
	used, isUsed := l.exact(named, true)
	open := slices.DeleteFunc(slices.Clone(named), func(i item) bool { return i.matched })
	// Another format spells the account otherwise, and may lack the bank's reference. Two different ones are two entries.
	sameEntry := used.seenBy != r.Reference && used.seenDay == l.day.UnixMicro() &&
		(used.seenAs == l.bankReference || used.seenAs == "" || l.bankReference == "")

	switch {
	case isFresh:
		l.result, l.item = pb.Result_RESULT_MATCHED, fresh
	case isUsed && sameEntry:
		l.result, l.item = pb.Result_RESULT_SEEN_BEFORE, used
	case isUsed || len(open) == 0:
		l.result, l.item, l.why = pb.Result_RESULT_DUPLICATE, cmp.Or(used, named[0]), "another line of the bank's has matched this already"
	case len(open) == 1:
		l.result, l.item = pb.Result_RESULT_OTHER_AMOUNT, open[0]
	default:
		l.result, l.why = pb.Result_RESULT_BANK_ONLY, "the ledger has several with this reference, and none with this amount"
	}
}

// unrecorded deals with a reference that the ledger has not posted. If it is a payment that still
// waits to hear from its rail, the debit is its settlement.
func (r Run) unrecorded(ctx context.Context, tx store.Tx, l *line, reference process.Reference) error {
	l.result = unplaced
	submitted, err := tx.Submitted(ctx, reference)
	if err != nil || !submitted || l.amount.Minor > 0 {
		return err
	}
	record, err := tx.Lock(ctx, reference)
	payment := record.GetPayment()
	if err != nil || payment == nil {
		return err
	}
	moved := process.Moved(payment)
	ordered := money.Amount{Minor: -moved.Minor, Currency: moved.Currency}
	if string(reference) == l.quoted && (l.amount != ordered || process.Ended(record.Status)) {
		return nil
	}
	l.item.reference = reference
	if process.Ended(record.Status) && !process.Paid(record.Status) {
		l.result, l.why = pb.Result_RESULT_BANK_ONLY, "the payment ended "+process.Word(record.GetState())+", and its money was given back"
		return nil
	}

	// The item is made here, ahead of its entry, so that this line has used it up.
	l.item.movement, l.item.amount = ledger.Hold{Reference: reference}.EndKey(), ordered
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
		DecisionId: "statement-" + string(r.Reference), Reference: string(reference), Actor: &pb.Actor{Subject: payment.GetRail(), Partner: true},
		Time: timestamppb.Now(), Wait: pb.Wait_WAIT_SETTLEMENT, Verdict: process.Approve, Outcome: process.Pending,
		Amount: money.Amount{Minor: -l.amount.Minor, Currency: l.amount.Currency}.Proto(), Comment: "on the statement of reconciliation " + string(r.Reference),
	})
}
