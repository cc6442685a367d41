package rescreen

import (
	"context"
	"errors"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	pageSize = 1000
	// claimLag keeps a pass behind the onboardings that have a position, and are not stored yet.
	claimLag = 3 * time.Second
	// spread is how long a new version may take to reach every worker.
	spread = time.Minute
)

// pass is the walk through the onboardings for one version of the lists, and one set of countries.
type pass struct {
	key, version     string
	began, busyUntil time.Time
	position         process.Position
	// first is set if no pass came before.
	first bool
}

// covers reports whether an onboarding has itself screened all its parties against the pass's lists.
// It records only the version of its last party, which proves that only if it began after the change.
func (p pass) covers(s *pb.Status) bool {
	return s.GetOnboarding().GetListVersion() == p.version && s.GetStartedAt().AsTime().After(p.began.Add(spread))
}

// passOf reads a pass, and begins it if there is none.
func (r *Rescreener) passOf(ctx context.Context, version, countries string) (pass, error) {
	p := pass{key: version + "; " + countries, version: version}
	var began, busy int64
	_, err := store.One(ctx, r.db, func(row store.Row) (bool, error) { return true, row.Scan(&began, &busy, &p.position, &p.first) },
		`SELECT began_at, busy_until, position, began_at = (SELECT MIN(began_at) FROM rescreenings) FROM rescreenings WHERE lists = $1`, p.key)
	if errors.Is(err, store.ErrNotFound) {
		if err := r.db.Exec(ctx, `INSERT INTO rescreenings (lists, began_at, position, busy_until) VALUES ($1, $2, '', 0) ON CONFLICT DO NOTHING`,
			p.key, r.now().UnixMicro()); err != nil {
			return p, err
		}
		return r.passOf(ctx, version, countries)
	}
	p.began, p.busyUntil = time.UnixMicro(began), time.UnixMicro(busy)
	return p, err
}

// holder is an onboarding on its way through a turn.
type holder struct {
	store.Onboarding
	// found is what its screening gave, and owed is set if the pass must come back to it.
	found *pb.Findings
	owed  bool
}

// due returns the next onboardings, or else those that the pass owes and that have ended.
func (r *Rescreener) due(ctx context.Context, p pass) ([]holder, error) {
	next, err := r.db.Onboardings(ctx, p.position, process.FirstPositionAt(r.now().Add(-claimLag)), pageSize)
	var owed []process.Reference
	if err == nil && len(next) < pageSize {
		owed, err = store.All(ctx, r.db, store.Value[process.Reference], `SELECT reference FROM rescreenings_owed o
			WHERE lists = $1 AND not_before <= $2 AND `+store.Ended("o.reference")+` ORDER BY not_before LIMIT $3`, p.key, r.now().UnixMicro(), pageSize)
	}
	if err != nil {
		return nil, err
	}
	due := make([]holder, len(next)+len(owed))
	for i, onboarding := range next {
		due[i].Onboarding = onboarding
	}
	for i, reference := range owed {
		if due[len(next)+i].Onboarding, err = r.db.Onboarding(ctx, reference); err != nil {
			return nil, err
		}
	}
	return due, nil
}

// lease takes the turn, unless another worker has done so since the pass was read.
func (r *Rescreener) lease(ctx context.Context, p pass) (mine bool, err error) {
	err = r.db.Write(ctx, func(tx store.Tx) (err error) {
		mine, err = tx.Changed(ctx, `UPDATE rescreenings SET busy_until = $1 WHERE lists = $2 AND busy_until = $3`,
			r.now().Add(turnLease).UnixMicro(), p.key, p.busyUntil.UnixMicro())
		return err
	})
	return mine, err
}

// endTurn stores the cases together with the progress. A turn that outlived its lease only repeats another's work.
func (r *Rescreener) endTurn(ctx context.Context, p pass, done []holder, rest time.Duration) error {
	return r.db.Write(ctx, func(tx store.Tx) error {
		reached := p.position
		for _, h := range done {
			reached = max(reached, h.Position)
		}
		if _, err := tx.ExecContext(ctx, `UPDATE rescreenings SET position = $1, busy_until = $2 WHERE lists = $3`,
			reached, r.now().Add(rest).UnixMicro(), p.key); err != nil {
			return err
		}
		for _, h := range done {
			if err := r.settle(ctx, tx, p, h); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *Rescreener) settle(ctx context.Context, tx store.Tx, p pass, h holder) error {
	if h.owed {
		notBefore := r.now()
		if h.Ended {
			notBefore = notBefore.Add(2 * restAfterFailure)
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO rescreenings_owed (lists, reference, not_before) VALUES ($1, $2, $3)
			ON CONFLICT (lists, reference) DO UPDATE SET not_before = $3`, p.key, h.Reference, notBefore.UnixMicro())
		return err
	}
	if h.Position <= p.position {
		if _, err := tx.ExecContext(ctx, `DELETE FROM rescreenings_owed WHERE lists = $1 AND reference = $2`, p.key, h.Reference); err != nil {
			return err
		}
	}
	return r.report(ctx, tx, p, h)
}
