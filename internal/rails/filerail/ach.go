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
	"github.com/sluice-gateway/sluice/internal/platform/table"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// achAnswer is a return or a notice of change, which names its payment by a trace number.
type achAnswer struct {
	nacha.Entry
	file *achFile
}

// achFile is shared by the answers of one file, whose returns the bank may credit in one sum.
type achFile struct {
	id       string
	returned int64
	days     map[string]achDay
}

// achDay is what a file's returns of one day are held against.
type achDay struct {
	strays credits.Strays
	// returned is the sum of other files' returns.
	returned int64
}

func readACH(content io.Reader) (all []notice, err error) {
	entries, err := nacha.Read(content)
	file := &achFile{days: map[string]achDay{}}
	for _, e := range entries {
		n := notice{place: e.Place, code: e.Code, reason: table.OneLine(e.Code, e.Reason, e.Text)}
		file.id = cmp.Or(file.id, e.OriginalTrace)
		switch e.Kind {
		case nacha.Return:
			n.kind, n.amount, n.answer = callback.TransferReturned, e.Amount, &achAnswer{e, file}
			file.returned += e.Amount.Minor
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

// traced gives an answer the reference of its payment. It hands over a return that is in doubt itself, and leaves that no kind.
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
	back := credits.Return{Payment: reference, Amount: n.amount, Day: cmp.Or(answer.Date, time.Now()), File: answer.file.id}
	if back.Resembles, err = in.strayLike(ctx, back, answer.file); err != nil {
		return n, err
	}
	if err := credits.NoteReturn(ctx, in.DB, in.Partner, back); err != nil {
		return n, err
	}
	like, err := credits.Resembled(ctx, in.DB, reference)
	if err != nil || like == "" {
		return n, err
	}
	// The server makes a pay-in of such a return, which books nothing until a person has decided.
	n.kind = ""
	id := "returned-" + string(reference)
	return n, in.Take(ctx, Event{ID: id, Type: callback.TransferReturned, Data: callback.Data{ID: id, Reference: reference, Amount: n.amount, Resembles: string(like)}})
}

// strayLike finds a pay-in for nobody that has the amount of a return, of its file's returns, or of its day's.
func (in *Inbox) strayLike(ctx context.Context, back credits.Return, file *achFile) (credits.ID, error) {
	day, known := file.days[back.Day.Format(time.DateOnly)]
	if !known {
		keeper, err := in.keeper(ctx)
		if err != nil {
			return "", err
		}
		if day.strays, err = credits.StraysNear(ctx, in.DB, keeper.Partner, back.Day); err != nil {
			return "", err
		}
		if day.returned, err = credits.ReturnedOn(ctx, in.DB, in.Partner, back.Day, file.id); err != nil {
			return "", err
		}
		file.days[back.Day.Format(time.DateOnly)] = day
	}
	return cmp.Or(day.strays[back.Amount.Minor], day.strays[file.returned], day.strays[file.returned+day.returned]), nil
}

// achReturnID is the same in every file that tells of a return: ACH returns an entry once, and whole.
func achReturnID(amount money.Amount) string { return fmt.Sprint("ach-", amount.Minor) }
