package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// unrecorded deals with a reference that the ledger has not posted. If it is that of a payment that was sent,
// the debit is its rail's word that it settled.
func (r Run) unrecorded(ctx context.Context, tx store.Tx, l *line, reference process.Reference) error {
	l.result = unplaced
	submitted, err := transfer.Submitted(ctx, tx, reference)
	if err != nil || !submitted || l.amount.Minor > 0 {
		return err
	}
	record, err := tx.Lock(ctx, reference)
	payment := record.GetPayment()
	if err != nil || payment == nil {
		return err
	}
	moved := payments.Moved(payment)
	ordered := money.Amount{Minor: -moved.Minor, Currency: moved.Currency}
	if string(reference) == l.quoted && (l.amount != ordered || process.Ended(record.Status)) {
		return nil
	}
	l.result, l.item.reference = pb.Result_RESULT_BANK_ONLY, reference
	partner := process.Partner(payment.GetRail())
	book, err := r.bookOf(ctx, tx, partner, moved.Currency)
	if err != nil {
		return err
	}
	if !r.shelf.reaches(l.account, book) {
		l.why = "the payment was sent to " + string(partner) + ", and this is not the account that pays there"
		return nil
	}
	if !payments.Paid(record.Status) {
		if settled, err := r.settle(ctx, tx, l, record.Status); err != nil || !settled {
			return err
		}
	}

	// The item is made here, ahead of its entry, so that this line has used it up.
	l.item.movement, l.item.book, l.item.amount = ledger.Hold{Reference: reference}.EndKey(), book, ordered
	if l.result = pb.Result_RESULT_MATCHED; l.item.amount != l.amount {
		l.result = pb.Result_RESULT_OTHER_AMOUNT
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO rail_items (`+itemColumns+`, reported) VALUES ($1, $2, $3, $4, $5, $5, $6, TRUE, FALSE) ON CONFLICT DO NOTHING`,
		l.item.movement, book, moved.Currency, -moved.Minor, reference, time.Now().UnixMicro())
	return err
}

// settle gives a payment a line as its rail's decision, which a server's sweep delivers. The line's why says how it went.
func (r Run) settle(ctx context.Context, tx store.Tx, l *line, s *pb.Status) (settled bool, err error) {
	rail := s.GetPayment().GetRail()
	if debtor := r.Banks.Debtors[process.Partner(rail)]; l.account == "" && debtor != "" {
		l.why = "the file names no account, so it settles nothing; if it is that of " + string(debtor) + ", reconcile again and name the account with --account"
		return false, nil
	}
	if r.doubted {
		l.why = "the file does not add up, so it settles nothing; if this line is right, upload the file yourself"
		// That upload must not take the line for one that has been dealt with.
		_, err := tx.ExecContext(ctx, `DELETE FROM seen_lines WHERE fingerprint = $1 AND run = $2`, l.fingerprint, r.Reference)
		return false, err
	}
	_, _, err = tx.Accept(ctx, process.ReferenceOf(s), &pb.Decision{
		DecisionId: fmt.Sprintf("statement-%s-%d", r.Reference, l.number), Actor: &pb.Actor{Subject: rail, Partner: true},
		Wait: pb.Wait_WAIT_SETTLEMENT, Verdict: process.Approve, Comment: "on the statement of reconciliation " + string(r.Reference),
		Amount: money.Amount{Minor: -l.amount.Minor, Currency: l.amount.Currency}.Proto(),
	})
	switch {
	case errors.Is(err, store.ErrNoRoom):
		l.why = "the payment takes no more decisions, so this did not settle it"
		return false, nil
	case process.Ended(s):
		l.why = "the payment ended " + process.Word(s.GetState()) + ", and its money was given back: a case is open about it"
		return false, err
	}
	l.why = "sent to the payment as its settlement"
	return true, err
}

// lockUnposted takes the records that unrecorded may need, in the order in which batches and callbacks take them.
func lockUnposted(ctx context.Context, tx store.Tx, lines []line) error {
	var named []string
	for _, l := range lines {
		named = append(named, l.reference, l.quoted)
	}
	unposted, err := store.AllOf(ctx, tx, store.Keys("named", named), store.Value[process.Reference], `SELECT DISTINCT named FROM given
		WHERE named <> '' AND (SELECT 1 FROM rail_items WHERE known_as = named AND minor < 0 LIMIT 1) IS NULL`)
	if err == nil {
		_, err = tx.LockAll(ctx, unposted)
	}
	return err
}
