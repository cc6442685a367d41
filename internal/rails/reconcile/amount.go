package reconcile

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	// nearby is how far apart the bank's date and the ledger's may be for a match by amount: a long weekend.
	nearby = 4 * 24 * time.Hour
	// shortestStump is the least of a reference that a format with a short field keeps.
	shortestStump = 10
)

// setCandidatesAside lets byAmount find the items that are near the unplaced lines in time.
func (r Run) setCandidatesAside(ctx context.Context) error {
	periods, err := store.All(ctx, r.DB, func(row store.Row) (p Period, err error) {
		var first, last int64
		err = row.Scan(&p.Account, &p.Currency, &first, &last)
		p.From, p.Until = time.UnixMicro(first).Add(-nearby), time.UnixMicro(last+1).Add(nearby)
		return p, err
	}, `SELECT account, currency, MIN(day), MAX(day) FROM report_lines WHERE result = -1 AND run = $1 GROUP BY account, currency`, r.Reference)
	for _, p := range periods {
		for _, book := range r.shelf.own(p.Account, p.Currency) {
			if err == nil {
				err = r.setAside(ctx, book, p)
			}
		}
	}
	return err
}

// byAmount matches a line only if it and one item are each other's only candidates. A line with a
// reference of its own is something else, unless that is the stump of the item's.
func (r Run) byAmount(ctx context.Context, tx store.Tx, l *line) error {
	l.result = pb.Result_RESULT_BANK_ONLY
	if l.reference != "" && len(l.reference) < shortestStump || l.quoted != "" {
		return nil
	}
	var candidates []item
	for _, book := range r.shelf.own(l.account, l.amount.Currency) {
		more, err := candidatesFor(ctx, tx, book, l)
		if err != nil {
			return err
		}
		candidates = append(candidates, more...)
	}
	if len(candidates) == 0 {
		return nil
	}
	if len(candidates) == 1 {
		if rivalled, err := r.hasRival(ctx, tx, l, candidates[0]); err != nil || !rivalled {
			l.result, l.item, l.why = pb.Result_RESULT_MATCHED, candidates[0], "by amount and date: neither has another candidate"
			return err
		}
	}
	l.why = "its amount and date fit more than one pair, and its reference does not say which"
	// Otherwise the last of the rivals would find itself alone.
	for _, c := range candidates {
		if _, err := tx.ExecContext(ctx, `INSERT INTO doubted_lines (book, minor, reference, day) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			c.book, l.amount.Minor, l.reference, l.day.UnixMicro()); err != nil {
			return err
		}
	}
	return nil
}

// candidatesFor lists up to two of the leftovers that a line fits.
func candidatesFor(ctx context.Context, tx store.Tx, book process.AccountID, l *line) ([]item, error) {
	which, args := `leftover`, []any{book, l.amount.Minor, l.day.Add(-nearby).UnixMicro(), l.day.Add(nearby).UnixMicro()}
	if l.reference != "" {
		// UTF-8 has no byte as high as 0xFF.
		which, args = `spelling >= $5 AND spelling < $6`, append(args, []byte(l.reference), []byte(l.reference+"\xff"))
	}
	return store.All(ctx, tx, scanItem, selectItems+`WHERE NOT matched AND book = $1 AND minor = $2 AND made_at BETWEEN $3 AND $4 AND `+which+` LIMIT 2`, args...)
}

// hasRival tells whether another line fits the item: one of this file's that is still unplaced, or any that was doubted.
func (r Run) hasRival(ctx context.Context, tx store.Tx, l *line, i item) (bool, error) {
	args := []any{r.Reference, l.number, i.amount.Currency, i.amount.Minor, i.madeAt - nearby.Microseconds(), i.madeAt + nearby.Microseconds(), i.book}
	stumps, accounts := []string{""}, []Account{l.account}
	for end := shortestStump; end <= len(i.knownAs); end++ {
		if stump := i.knownAs[:end]; utf8.ValidString(stump) {
			stumps = append(stumps, stump)
		}
	}
	for _, c := range r.shelf.shown {
		if c.account != l.account && slices.Contains(r.shelf.own(c.account, i.amount.Currency), i.book) {
			accounts = append(accounts, c.account)
		}
	}
	fits := `minor = $4 AND day BETWEEN $5 AND $6 AND reference IN ` + list(&args, stumps)
	atItsBank := `account IN ` + list(&args, accounts)
	return store.One(ctx, tx, store.Value[bool], `SELECT
		EXISTS (SELECT 1 FROM report_lines WHERE result = -1 AND run = $1 AND number <> $2 AND currency = $3 AND `+fits+` AND `+atItsBank+`)
		OR EXISTS (SELECT 1 FROM doubted_lines WHERE book = $7 AND `+fits+`)`, args...)
}

// list adds some values to a statement's arguments, and returns their places in brackets.
func list[T any](args *[]any, values []T) string {
	places := make([]string, len(values))
	for i, value := range values {
		*args = append(*args, value)
		places[i] = fmt.Sprint("$", len(*args))
	}
	return "(" + strings.Join(places, ", ") + ")"
}
