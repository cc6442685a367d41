package reconcile

import (
	"cmp"
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// loader is the statement.Visitor that makes a report's rows.
type loader struct {
	owners
	Loaded
	lumps
	ctx       context.Context
	bookings  *credits.Bookings
	unclaimed *credits.Unclaimed
	entries   int64
	unsaved   []line
	spans     []span
	periods   map[ownAccount]Period
	// previous is the last statement with balances.
	previous span
	reading
}

// reading is what is known of the current statement.
type reading struct {
	begun, ours bool
	account     Account
	partners    []process.Partner
	rowsBefore  int64
	tally       statement.Tally
	first, last time.Time
}

func (l *loader) begin(s statement.Statement) (err error) {
	if !l.begun {
		l.begun, l.rowsBefore = true, l.Rows
		l.account, l.ours, err = l.identify(l.ctx, AccountOf(s.Account), s.Currency)
		l.partners = l.Banks.At(l.account)
	}
	return err
}

func (l *loader) Line(s statement.Statement, entry statement.Line) error {
	if err := l.begin(s); err != nil {
		return err
	}
	l.entries++
	if l.tally.Add(s, entry); entry.Pending {
		l.Pending++
		return nil
	}
	l.first, l.last = earlier(l.first, entry.Date), later(l.last, entry.Date)
	parts, ofSum, err := l.transfers(s, entry)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if part.Amount.Minor == 0 {
			continue
		}
		l.Transfers++
		reference, quoted := referencesIn(part.Detail)
		if part.Fee {
			quoted = ""
		}
		bankReference := process.Tidy(cmp.Or(part.BankReference, entry.BankReference), process.MaxName)
		if ofSum[part.Reference] {
			bankReference = sumMark + bankReference
		}
		if err := l.add(line{
			entry: l.entries, place: entry.Place, day: entry.Date, amount: part.Amount, reference: reference, quoted: quoted, bankReference: bankReference,
			text:        process.Tidy(part.Counterparty+" "+part.Text, process.MaxName),
			fingerprint: fingerprint(entry.Date, reference, s.Account, part.Amount, part.BankReference),
		}); err != nil {
			return err
		}
	}
	return nil
}

// Unpacking implements statement.Watcher.
func (l *loader) Unpacking() error {
	l.Alive()
	return l.ctx.Err()
}

func (l *loader) add(row line) error {
	l.Rows++
	if row.number, row.account = l.Rows, l.account; !l.ours {
		row.result, row.why = pb.Result_RESULT_OTHER_ACCOUNT, notOurs(l.account)
	}
	l.unsaved = append(l.unsaved, row)
	return l.flushIfFull()
}

func (l *loader) flushIfFull() error {
	if len(l.unsaved)+len(l.spans) < 2*batch {
		return nil
	}
	return l.flush()
}

func (l *loader) flush() error {
	defer func() { l.unsaved, l.spans = l.unsaved[:0], l.spans[:0] }()
	return l.inTurn(l.ctx, func(ctx context.Context, tx store.Tx) (err error) {
		for i := 0; err == nil && i < len(l.unsaved); i++ {
			err = l.insert(ctx, tx, l.unsaved[i])
		}
		for i := 0; err == nil && i < len(l.spans); i++ {
			err = l.insertSpan(ctx, tx, l.spans[i])
		}
		return err
	})
}
