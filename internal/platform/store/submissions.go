package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

// ErrTerminated stops the last activity of a terminated workflow from sending what an operator has been told is unsent.
var ErrTerminated = errors.New("the workflow has been terminated")

func firstSent(ctx context.Context, q Querier, reference process.Reference) (time.Time, error) {
	micros, err := One(ctx, q, Value[int64], `SELECT first_sent_at FROM submissions WHERE reference = $1`, reference)
	return time.UnixMicro(micros), err
}

// Submitted reports whether anything may have been sent to a partner.
func (tx Tx) Submitted(ctx context.Context, reference process.Reference) (bool, error) {
	return One(ctx, tx, Value[bool], `SELECT EXISTS (SELECT 1 FROM submissions WHERE reference = $1)`, reference)
}

// Submission says when a process was first sent to its partner.
type Submission struct {
	FirstSent time.Time
	// First is set for the one call that stored the time.
	First bool
}

// BeginSubmission stores the time of the first send. It must commit before anything is sent.
// It fails with ErrStopped while the stores are from different moments.
func (tx Tx) BeginSubmission(ctx context.Context, reference process.Reference, partner process.Partner, now time.Time) (Submission, error) {
	live, err := tx.Changed(ctx, `UPDATE processes SET turn = turn WHERE reference = $1 AND recoveries = 0
		AND NOT EXISTS (SELECT 1 FROM stops WHERE in_force)`, reference)
	if err != nil {
		return Submission{}, err
	}
	if !live {
		return Submission{}, cmp.Or(Stopped(ctx, tx), ErrTerminated)
	}
	first, err := tx.NoteSubmission(ctx, reference, partner, now)
	if err != nil || first {
		return Submission{FirstSent: now, First: first}, err
	}
	at, err := firstSent(ctx, tx, reference)
	return Submission{FirstSent: at}, err
}

// SentTo reads the record of a process that was sent to this partner. Any other is ErrNotFound.
func (db *DB) SentTo(ctx context.Context, partner process.Partner, reference process.Reference) (Record, error) {
	record, err := oneRecord(ctx, db, `SELECT `+recordColumns+` FROM processes JOIN submissions USING (reference)
		WHERE reference = $1 AND partner = $2`, reference, partner)
	if errors.Is(err, ErrNotFound) {
		// A restore may have lost it, and then the partner must call again.
		err = cmp.Or(Stopped(ctx, db), err)
	}
	return record, err
}

// KeepEvent stores a partner's callback that Sluice does not act on.
func (db *DB) KeepEvent(ctx context.Context, partner process.Partner, id string, body []byte) error {
	return db.Exec(ctx, `INSERT INTO other_events (partner, id, received_at, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		partner, id, time.Now().UnixMicro(), body)
}
