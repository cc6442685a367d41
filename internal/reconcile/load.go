package reconcile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/statement"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Loaded is what a file held.
type Loaded struct {
	// Rows counts the transfers, and a row for each statement that does not add up.
	Rows, Transfers, Pending int64
	// Periods are the times for which the file claims to list everything.
	Periods []Period
	// Problem says why the file cannot be read. Then nothing of it counts.
	Problem string
}

// Period includes From, and excludes Until.
type Period struct {
	Currency    money.Currency
	From, Until time.Time
}

// Load reads a stored file into the report's rows.
func (r Run) Load(ctx context.Context, file store.FileHash, o statement.Options) (Loaded, error) {
	l := &loader{Run: r, ctx: ctx, periods: map[money.Currency]Period{}}
	err := statement.Read(func() (io.ReadCloser, error) {
		opened, err := r.DB.OpenFile(ctx, file)
		return beating{opened, r.Alive}, err
	}, o, l)
	if unreadable, ok := errors.AsType[statement.Unreadable](err); ok {
		return Loaded{Problem: process.Tidy(unreadable.Error(), 2*process.MaxMemo)}, r.inRanges(ctx, r.discard)
	}
	if err != nil {
		return Loaded{}, err
	}
	for _, currency := range slices.Sorted(maps.Keys(l.periods)) {
		l.Periods = append(l.Periods, l.periods[currency])
	}
	return l.Loaded, l.flush()
}

func (r Run) discard(ctx context.Context, tx store.Tx, first, last int64) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM report_lines WHERE run = $1 AND number BETWEEN $2 AND $3`, r.Reference, first, last)
	return err
}

// beating shows life while a reader looks a file over, and gives no lines yet.
type beating struct {
	io.ReadCloser
	alive func()
}

func (b beating) Read(p []byte) (int, error) {
	b.alive()
	return b.ReadCloser.Read(p)
}

type loader struct {
	Run
	Loaded
	ctx     context.Context
	unsaved []line
	periods map[money.Currency]Period

	// These are of the current statement.
	tally       statement.Tally
	first, last time.Time
}

func (l *loader) Line(s statement.Statement, entry statement.Line) error {
	if l.tally.Add(s, entry); entry.Pending {
		l.Pending++
		return nil
	}
	l.first, l.last = earlier(l.first, entry.Date), later(l.last, entry.Date)
	parts, addUp := entry.Transfers()
	if !addUp {
		parts = []statement.Part{entry.Whole()}
	}
	for _, part := range parts {
		if part.Amount.Minor == 0 {
			continue
		}
		l.Transfers++
		reference, quoted := referencesIn(part.Detail)
		bankReference := process.Tidy(cmp.Or(part.BankReference, entry.BankReference), process.MaxName)
		if err := l.add(line{
			place: entry.Place, day: entry.Date, amount: part.Amount, reference: reference, quoted: quoted, bankReference: bankReference,
			text:        process.Tidy(part.Counterparty+" "+part.Text, process.MaxName),
			fingerprint: fingerprint(entry.Date, reference, s.Account, part.Amount, part.BankReference),
		}); err != nil {
			return err
		}
	}
	return nil
}

var ours = regexp.MustCompile(process.QuotedReferencePattern)

// referencesIn returns a line's own reference, and one of Sluice's that only its text has. A bank may
// have moved ours there and wrapped it, but a fee or someone's memo may quote it too.
func referencesIn(d statement.Detail) (own, quoted string) {
	own = cmp.Or(ours.FindString(strings.ToUpper(d.Reference)), process.Tidy(d.Reference, process.MaxName))
	found := slices.Compact(ours.FindAllString(strings.ToUpper(strings.ReplaceAll(d.Text, " ", "")), -1))
	for _, full := range found {
		if len(own) >= shortestStump && strings.HasPrefix(full, own) {
			return full, ""
		}
	}
	if len(found) == 1 && !strings.HasPrefix(own, "SL0") {
		quoted = found[0]
	}
	return own, quoted
}

// fingerprint begins with what grows over time, so that new ones lie together in their index.
func fingerprint(day time.Time, reference, account string, amount money.Amount, more string) string {
	return fmt.Sprintf("%s %.35s %.8x", day.Format("20060102"), reference, sha256.Sum256(fmt.Appendf(nil, "%q%q%s%q", reference, account, amount, more)))
}

func (l *loader) End(s statement.Statement) error {
	defer func() { l.tally, l.first, l.last = statement.Tally{}, time.Time{}, time.Time{} }()
	from, to := earlier(s.From, l.first), later(s.To, l.last)
	if !s.Partial && !from.IsZero() {
		// A date stands for its whole day, unless the statement was made before that was over.
		if to.Equal(to.Truncate(24 * time.Hour)) {
			to = to.AddDate(0, 0, 1)
		}
		known := l.periods[s.Currency]
		l.periods[s.Currency] = Period{s.Currency, earlier(known.From, from), later(known.Until, earlier(to, s.Created))}
	}
	if addsUp, known := l.tally.AddsUp(s); addsUp || !known {
		return nil
	}
	reached, fits := l.tally.Reached(s)
	made := "more than an amount can be"
	if fits {
		made = reached.String()
	}
	why := fmt.Sprintf("the opening balance of %s and the lines make %s, and the closing balance is %s", s.Opening, made, s.Closing)
	day := cmp.Or(l.last, s.To, s.Created, time.Unix(0, 0))
	row := line{
		place: process.Tidy("statement "+s.ID, process.MaxName), day: day, why: why, fingerprint: fingerprint(day, "", s.Account, *s.Closing, why),
	}
	if fits && s.Opening.Currency == s.Currency && s.Closing.Currency == s.Currency {
		row.amount = money.Amount{Minor: s.Closing.Minor - reached.Minor, Currency: s.Currency}
	}
	return l.add(row)
}

func (l *loader) add(row line) error {
	l.Rows++
	row.number = l.Rows
	if l.unsaved = append(l.unsaved, row); len(l.unsaved) < 2*batch {
		return nil
	}
	return l.flush()
}

func (l *loader) flush() error {
	defer func() { l.unsaved = l.unsaved[:0] }()
	return l.inTurn(l.ctx, func(ctx context.Context, tx store.Tx) (err error) {
		for i := 0; err == nil && i < len(l.unsaved); i++ {
			err = l.insert(ctx, tx, l.unsaved[i])
		}
		return err
	})
}

// earlier passes over a zero time.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
