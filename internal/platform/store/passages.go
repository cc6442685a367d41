package store

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Passage says whether a payment's express activity goes on to submit it.
type Passage struct {
	Open bool
	// ListVersion is that of the screening which found no hit.
	ListVersion string
	At          time.Time
}

func scanPassage(row Row) (p Passage, err error) {
	var micros int64
	err = row.Scan(&p.Open, &p.ListVersion, &micros)
	p.At = time.UnixMicro(micros).UTC()
	return p, err
}

// Pass returns the passage that was asked for first, so that a straggling attempt cannot send what
// another has handed back to the workflow as unsent. A decision that is yet to be judged closes it.
func (tx Tx) Pass(ctx context.Context, reference process.Reference, asked Passage) (Passage, error) {
	// Decide holds this lock while it stores a decision. Only a statement that begins after the wait sees that one.
	if _, err := tx.ExecContext(ctx, `UPDATE processes SET turn = turn WHERE reference = $1`, reference); err != nil {
		return Passage{}, err
	}
	return One(ctx, tx, scanPassage, `INSERT INTO passages (reference, open, list_version, asked_at)
		VALUES ($1, $2 AND NOT EXISTS (SELECT 1 FROM decisions WHERE reference = $1 AND pending), $3, $4)
		ON CONFLICT (reference) DO UPDATE SET open = passages.open RETURNING open, list_version, asked_at`,
		reference, asked.Open, asked.ListVersion, asked.At.UnixMicro())
}

// Passage reads a payment's passage, or returns ErrNotFound.
func (db *DB) Passage(ctx context.Context, reference process.Reference) (Passage, error) {
	return One(ctx, db, scanPassage, `SELECT open, list_version, asked_at FROM passages WHERE reference = $1`, reference)
}
