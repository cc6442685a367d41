package filerail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// achAnswer is a return or a notice of change, which names its payment by a trace number.
type achAnswer struct {
	nacha.Entry
	// file is shared by the answers of one file, whose returns the bank may credit in one sum.
	file string
}

func readACH(content io.Reader) (all []notice, err error) {
	entries, err := nacha.Read(content)
	var file string
	for _, e := range entries {
		n := notice{place: e.Place, code: e.Code, reason: oneLine(e.Code, e.Reason, e.Text)}
		file = cmp.Or(file, e.OriginalTrace)
		switch e.Kind {
		case nacha.Return:
			n.kind, n.amount, n.answer = callback.TransferReturned, e.Amount, &achAnswer{e, file}
		case nacha.Change:
			n.kind, n.change, n.answer = callback.TransferNoted, e.Change, &achAnswer{e, file}
		case nacha.Doubt:
			n.doubt = fmt.Sprintf("disputes an answer to the trace number %s: ask the bank (%s)", e.OriginalTrace, n.reason)
		case nacha.Ordinary:
			// It may be an echo of Sluice's own file. Money that did move is on the statement.
		}
		all = append(all, n)
	}
	return all, err
}

// traced gives an answer the reference of its payment.
func (in *Inbox) traced(ctx context.Context, n notice) (notice, error) {
	answer := n.answer
	reference, err := ByTrace(ctx, in.DB, in.Partner, answer.OriginalTrace)
	if errors.Is(err, store.ErrNotFound) {
		return n, cmp.Or(store.Stopped(ctx, in.DB), error(Unplaced("no payment with the trace number "+answer.OriginalTrace+" was sent to "+string(in.Partner))))
	} else if err != nil {
		return n, err
	}
	record, err := in.payment(ctx, reference)
	if err != nil {
		return n, err
	}
	if err := answer.Mismatch(rail.TransferOf(record.Status)); err != nil {
		return n, Unplaced(fmt.Sprintf("has the trace number of %s, but %s", reference, err))
	}
	if n.reference = reference; n.kind != callback.TransferReturned {
		return n, nil
	}
	return n, credits.NoteReturn(ctx, in.DB, in.Partner, credits.Return{Payment: reference, Amount: n.amount, Day: cmp.Or(answer.Date, time.Now()), File: answer.file})
}

// achReturnID is the same in every file that tells of a return: ACH returns an entry once, and whole.
func achReturnID(amount money.Amount) string { return fmt.Sprint("ach-", amount.Minor) }
