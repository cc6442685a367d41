package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// span is a statement's balances, and the days that lie between them.
type span struct {
	number            int64
	name              string
	account           Account
	currency          money.Currency
	firstDay, lastDay int64
	opening, closing  int64
	position          int64
}

const (
	spanColumns = `number, name, account, currency, first_day, last_day, opening, closing, position`
	ofAccount   = ` FROM statements WHERE account = $1 AND currency = $2 `
)

func scanSpan(row store.Row) (s span, err error) {
	err = row.Scan(&s.number, &s.name, &s.account, &s.currency, &s.firstDay, &s.lastDay, &s.opening, &s.closing, &s.position)
	return s, err
}

func (r Run) insertSpan(ctx context.Context, tx store.Tx, s span) error {
	position, err := store.One(ctx, tx, store.Value[int64], `SELECT COALESCE(
		(SELECT MIN(position)`+ofAccount+`AND last_day = $3 AND first_day = $4 AND opening = $5 AND closing = $6),
		(SELECT MAX(position) + 1`+ofAccount+`AND last_day = $3), 0)`, s.account, s.currency, s.lastDay, s.firstDay, s.opening, s.closing)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO statements (run, `+spanColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`,
		r.Reference, s.number, s.name, s.account, s.currency, s.firstDay, s.lastDay, s.opening, s.closing, position)
	return err
}

// checkBalances holds each statement of the file against its neighbours in time, whichever file they came in.
func (r Run) checkBalances(ctx context.Context) error {
	var after int64
	return r.inBatches(ctx, func(ctx context.Context, tx store.Tx) (bool, error) {
		spans, err := store.All(ctx, tx, scanSpan, `SELECT `+spanColumns+` FROM statements WHERE run = $1 AND number > $2 ORDER BY number LIMIT $3`,
			r.Reference, after, batch)
		for i := 0; err == nil && i < len(spans); i++ {
			after = spans[i].number
			if err = r.checkOpening(ctx, tx, spans[i]); err == nil {
				err = r.checkNext(ctx, tx, spans[i])
			}
		}
		return len(spans) == batch, err
	})
}

// checkNext is for statements that are uploaded out of order.
func (r Run) checkNext(ctx context.Context, tx store.Tx, s span) error {
	next, err := store.One(ctx, tx, scanSpan, `SELECT `+spanColumns+ofAccount+`AND first_day > $3 ORDER BY first_day, position LIMIT 1`,
		s.account, s.currency, s.lastDay)
	if err != nil {
		return unlessAbsent(err)
	}
	return r.checkOpening(ctx, tx, next)
}

// checkOpening reports, once, a statement that does not open with the balance at which the one before it closed.
func (r Run) checkOpening(ctx context.Context, tx store.Tx, s span) error {
	// On a day that they share, one that opens alike is another issue of s, and one that opens with its closing comes after it.
	before, err := store.One(ctx, tx, scanSpan, `SELECT `+spanColumns+ofAccount+`AND last_day <= $3
		AND (last_day < $3 OR (first_day < $4 OR position < $5) AND opening <> $6 AND opening <> $7)
		ORDER BY last_day DESC, position DESC LIMIT 1`, s.account, s.currency, s.firstDay, s.lastDay, s.position, s.opening, s.closing)
	if err != nil || before.closing == s.opening {
		return unlessAbsent(err)
	}
	// Another may close with that balance, or s may begin within a longer one, whose balance at that time is not known.
	fits, err := store.One(ctx, tx, store.Value[bool], `SELECT
		EXISTS (SELECT 1`+ofAccount+`AND closing = $3 AND last_day BETWEEN $4 AND $5 AND opening <> closing)
		OR EXISTS (SELECT 1`+ofAccount+`AND first_day < $6 AND (last_day > $6 OR last_day = $6 AND last_day = $5 AND closing = $7))`,
		s.account, s.currency, s.opening, before.lastDay, s.lastDay, s.firstDay, s.closing)
	if err != nil || fits {
		return err
	}
	opening, closing := money.Amount{Minor: s.opening, Currency: s.currency}, money.Amount{Minor: before.closing, Currency: s.currency}
	gap := line{result: pb.Result_RESULT_OUT_OF_BALANCE, place: s.name, account: s.account, day: time.UnixMicro(s.firstDay).UTC()}
	gap.why = fmt.Sprintf("it opens with %s, and %s before it closed with %s: a statement between them may be missing", opening, before.name, closing)
	if minor := s.opening - before.closing; max(minor, -minor) <= money.MaxMinor {
		gap.amount = money.Amount{Minor: minor, Currency: s.currency}
	}
	unseen, err := tx.Changed(ctx, `INSERT INTO seen_lines (fingerprint, run, times) VALUES ($1, '', 1) ON CONFLICT DO NOTHING`,
		fingerprint(gap.day, "gap", string(s.account), opening, closing.String()))
	if err != nil || !unseen {
		return err
	}
	return r.append(ctx, tx, gap)
}

func unlessAbsent(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
