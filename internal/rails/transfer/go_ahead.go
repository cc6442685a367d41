package transfer

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// GoAhead says whether a payment's fast path goes on to submit it. The first that is asked for stands, so
// that a straggling attempt cannot send what another has handed back to the workflow as unsent.
type GoAhead struct {
	Given bool
	// ListVersion is that of the screening which found no hit.
	ListVersion string
	At          time.Time
}

// GoAheadOf reads a payment's go-ahead, or returns store.ErrNotFound.
func GoAheadOf(ctx context.Context, q store.Querier, reference process.Reference) (GoAhead, error) {
	return store.One(ctx, q, scanGoAhead, `SELECT open, list_version, asked_at FROM passages WHERE reference = $1`, reference)
}

// AskGoAhead returns the go-ahead that stands. A decision that is yet to be judged withholds it.
// If it is given, and the caller means to send, the same transaction does the work of Begin.
func (s Sender) AskGoAhead(ctx context.Context, o Order, asked GoAhead, toSend bool) (stands GoAhead, permits []Permit, err error) {
	err = s.DB.Write(ctx, func(tx store.Tx) error {
		standing, err := Lock(ctx, tx, o.Hold.Account, o.Hold.Reference)
		if err != nil {
			return err
		}
		if stands, err = settleGoAhead(ctx, tx, o.Hold.Reference, asked); err != nil || !stands.Given || !toSend {
			return err
		}
		if _, err := s.Rail(o.Rail); err != nil {
			return err
		}
		permits, err = standing.Begin(ctx, tx, o)
		return err
	})
	return stands, permits, err
}

func settleGoAhead(ctx context.Context, tx store.Tx, reference process.Reference, asked GoAhead) (GoAhead, error) {
	unjudged, err := tx.HasUnjudged(ctx, reference)
	if err != nil {
		return GoAhead{}, err
	}
	return store.One(ctx, tx, scanGoAhead, `INSERT INTO passages (reference, open, list_version, asked_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (reference) DO UPDATE SET open = passages.open RETURNING open, list_version, asked_at`,
		reference, asked.Given && !unjudged, asked.ListVersion, asked.At.UnixMicro())
}

func scanGoAhead(row store.Row) (g GoAhead, err error) {
	var micros int64
	err = row.Scan(&g.Given, &g.ListVersion, &micros)
	g.At = time.UnixMicro(micros).UTC()
	return g, err
}
