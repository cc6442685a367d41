package filerail

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

var (
	traceNumber = regexp.MustCompile(`\b\d{15}\b`)
	// Many banks give a return the type code of any other credit, and say the rest in words.
	returnWords = regexp.MustCompile(`(?i)\b(RETURN(ED|S)?|RTN|RTND|RETRN)\b`)
)

// achCredit keeps the money of an ACH return from becoming a pay-in, since the return file tells of it too.
// It reports whether the credit is, or may be, such money. The event then has a type only if the payment is certain.
func (in *Inbox) achCredit(ctx context.Context, n notice) (e Event, isReturn bool, err error) {
	entry, marked := n.credit.entry, n.kind == callback.TransferReturned
	payment, err := in.paymentIn(ctx, n)
	if err != nil {
		return e, false, err
	}
	// A return may quote a memo that names an account, and a payee's own refund may quote the payment.
	worded := returnWords.MatchString(n.credit.text)
	if to, err := in.addressee(ctx, n.credit.text); err != nil || to.Org != "" && (payment == "" || !worded) {
		return e, false, err
	}
	credit := credits.ReturnCredit{Key: entry.key, Amount: n.amount, Day: entry.Date, Payment: payment}
	if marked && payment != "" {
		if err := credits.NoteReturn(ctx, in.DB, in.Partner, credits.Return{Payment: payment, Amount: n.amount, Day: entry.Date}); err != nil {
			return e, false, err
		}
		e = Event{ID: achReturnID(n.amount), Type: callback.TransferReturned, Rail: in.Partner, Data: callback.Data{Reference: payment, Amount: n.amount, Code: n.code}}
	}
	claimed, err := credit.Claim(ctx, in.DB, in.Partner)
	switch {
	case err != nil || claimed || e.Type != "":
		return e, true, err
	case !marked && payment == "" && !worded:
		return e, false, nil
	case entry.notification.isStatement:
		return e, true, nil // Its reconciliation has the break.
	}
	return e, true, Unplaced("may be an ACH return of which no return file has told yet, and was not booked")
}

// paymentIn finds the payment that a credit names, in any of the ways that banks have, if it has the very amount.
func (in *Inbox) paymentIn(ctx context.Context, n notice) (process.Reference, error) {
	line := n.credit.entry.line
	part := line.Written()[n.credit.written]
	var named []process.Reference
	for _, id := range idsIn(line, part) {
		id, err := wholeID(ctx, in.DB, in.Partner, id)
		if err != nil {
			return "", err
		}
		named = append(named, process.Reference(id))
	}
	for _, trace := range traceNumber.FindAllString(part.Reference+" "+part.Trace+" "+part.Text, maxIDs) {
		// The number of another bank's entry may end as one of Sluice's does.
		if trace[:8] != fmt.Sprintf("%.8s", in.Files.Debtor.RoutingNumber) {
			continue
		}
		reference, err := ByTrace(ctx, in.DB, in.Partner, trace)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
		named = append(named, reference)
	}
	for _, reference := range named {
		record, err := transfer.SentTo(ctx, in.DB, in.Partner, reference)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
		if money.Of(record.GetPayment().GetAmount()) == n.amount {
			return reference, nil
		}
	}
	return "", nil
}
