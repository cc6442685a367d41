package transfer

import (
	"cmp"
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Submission says when a process was first sent to its partner. An onboarding has one too, for its verifier's callback.
type Submission struct {
	FirstSent time.Time
	// First is set for the one call that stored the time.
	First bool
}

// BeginSubmission stores the time of the first send. It must commit before anything is sent.
// It fails with store.ErrStopped or store.ErrTerminated if nothing may be.
func BeginSubmission(ctx context.Context, tx store.Tx, reference process.Reference, partner process.Partner, now time.Time) (Submission, error) {
	if err := tx.LockToSend(ctx, reference); err != nil {
		return Submission{}, err
	}
	first, err := NoteSubmission(ctx, tx, reference, partner, now)
	if err != nil || first {
		return Submission{FirstSent: now, First: first}, err
	}
	times, err := firstSent(ctx, tx, []process.Reference{reference})
	return Submission{FirstSent: times[reference]}, err
}

func firstSent(ctx context.Context, q store.Querier, references []process.Reference) (map[process.Reference]time.Time, error) {
	micros, err := store.Lookup[process.Reference, int64](ctx, q, store.Keys("wanted", references),
		`SELECT reference, first_sent_at FROM given CROSS JOIN submissions WHERE reference = wanted`)
	times := make(map[process.Reference]time.Time, len(micros))
	for reference, at := range micros {
		times[reference] = time.UnixMicro(at)
	}
	return times, err
}

// NoteSubmission stores the time of a send, unless an earlier one is known. It reports whether it was the first.
// Only BeginSubmission gives leave to send.
func NoteSubmission(ctx context.Context, tx store.Tx, reference process.Reference, partner process.Partner, at time.Time) (bool, error) {
	noted, err := sendings([]sending{{reference, partner}}).Changed(ctx, tx, insertSubmissions, at.UnixMicro())
	return noted > 0, err
}

type sending struct {
	reference process.Reference
	partner   process.Partner
}

func sendings(all []sending) store.Set {
	return store.Given(all, "reference, partner", func(s sending) []any { return []any{s.reference, s.partner} })
}

const insertSubmissions = `INSERT INTO submissions (reference, partner, first_sent_at) SELECT reference, partner, $1 FROM given WHERE TRUE ON CONFLICT DO NOTHING`

// Submitted reports whether anything may have been sent to a partner.
func Submitted(ctx context.Context, q store.Querier, reference process.Reference) (bool, error) {
	return store.One(ctx, q, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM submissions WHERE reference = $1)`, reference)
}

// SentTo reads the record of a process that was sent to this partner. Any other is store.ErrNotFound.
func SentTo(ctx context.Context, db *store.DB, partner process.Partner, reference process.Reference) (store.Record, error) {
	sent, err := AllSentTo(ctx, db, partner, []process.Reference{reference})
	if err != nil {
		return store.Record{}, err
	}
	if !sent[reference] {
		// A restore may have lost it, and then the partner must call again.
		return store.Record{}, cmp.Or(store.Stopped(ctx, db), store.ErrNotFound)
	}
	return db.RecordByReference(ctx, reference)
}

// AllSentTo says which of some processes were sent to this partner.
func AllSentTo(ctx context.Context, q store.Querier, partner process.Partner, references []process.Reference) (map[process.Reference]bool, error) {
	return store.Among[process.Reference](ctx, q, store.Keys("wanted", references),
		`SELECT reference FROM given CROSS JOIN submissions WHERE reference = wanted AND partner = $1`, partner)
}

// PartnersOf says to whom some processes were sent, and leaves out those that were not.
func PartnersOf(ctx context.Context, q store.Querier, references []process.Reference) (map[process.Reference]process.Partner, error) {
	return store.Lookup[process.Reference, process.Partner](ctx, q, store.Keys("wanted", references),
		`SELECT reference, partner FROM given CROSS JOIN submissions WHERE reference = wanted`)
}

// SentBetween lists references that went to a partner, and sort between two texts.
func SentBetween(ctx context.Context, q store.Querier, partner process.Partner, after, before string, limit int) ([]process.Reference, error) {
	return store.All(ctx, q, store.Value[process.Reference],
		`SELECT reference FROM submissions WHERE partner = $1 AND reference > $2 AND reference < $3 LIMIT $4`, partner, after, before, limit)
}
