// Package rescreen screens the holders and owners of open accounts again when the lists change.
//
// Each version of the lists has one pass, which walks through the onboardings from the oldest, and then keeps
// following the new ones. So workers that have different versions for a while do not undo each other's work,
// and a version that comes back goes on from where it was.
package rescreen

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/yield"
	"github.com/sluice-gateway/sluice/internal/screening"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"
)

const (
	lookEvery = time.Second
	// A turn screens for turnLength at most, and then stores what it found. One that a crash cut short lapses after turnLease.
	turnLength = 2 * time.Second
	turnLease  = turnLength + partner.Timeout + 3*time.Second
	// partnerPause follows each account, so that a partner gets at most five a second from all workers together.
	partnerPause = 200 * time.Millisecond
	// restAfterFailure is the least that a pass waits after a failed screening.
	restAfterFailure = 5 * time.Second
)

// Rescreener screens one account at a time, outside the engine, so that payments never queue behind it.
// Any number can share a database.
type Rescreener struct {
	checker  compliance.Checker
	db       *store.DB
	pause    time.Duration
	deadline time.Duration
	log      *slog.Logger
	now      func() time.Time
}

// New makes the rescreener of a worker.
func New(db *store.DB, screener screening.Screener, c config.Config, log *slog.Logger) *Rescreener {
	r := &Rescreener{
		checker: compliance.Checker{Screener: screener, DB: db, Countries: c.Screening.Countries},
		db:      db, deadline: c.Deadlines.Compliance, log: log, now: time.Now,
	}
	if c.Screening.SanctionsDir == "" {
		r.pause = partnerPause
	}
	return r
}

// Run works until ctx ends.
func (r *Rescreener) Run(ctx context.Context) {
	var warned time.Time
	for yield.Sleep(ctx, lookEvery) {
		if err := r.catchUp(ctx); err != nil && ctx.Err() == nil && time.Since(warned) > time.Minute {
			r.log.WarnContext(ctx, "screening the accounts' holders again failed, and will be tried again", "error", err)
			warned = time.Now()
		}
	}
}

// catchUp takes turns until nothing is due, or another worker has the turn.
func (r *Rescreener) catchUp(ctx context.Context) error {
	for {
		if worked, err := r.takeTurn(ctx); err != nil || !worked {
			return err
		}
	}
}

func (r *Rescreener) takeTurn(ctx context.Context) (worked bool, err error) {
	present, err := r.checker.Screener.Screen(ctx, nil)
	if err != nil {
		return false, err
	}
	countries := strings.Join(slices.Sorted(slices.Values(r.checker.Countries)), " ")
	p, err := r.passOf(ctx, present.ListVersion, countries)
	if err != nil || p.busyUntil.After(r.now()) {
		return false, err
	}
	due, err := r.due(ctx, p)
	if err != nil || len(due) == 0 {
		return false, err
	}
	if mine, err := r.lease(ctx, p); err != nil || !mine {
		return false, err
	}
	done, failure := r.screenSome(ctx, p, due)
	var rest time.Duration
	if failure != nil {
		rest = max(restAfterFailure, partner.Pause(failure))
	}
	// A worker that is stopping still hands the turn back.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), turnLength)
	defer cancel()
	return len(done) > 0, errors.Join(failure, r.endTurn(ctx, p, done, rest))
}

// screenSome stops when the turn is over, the lists change or a screening fails.
func (r *Rescreener) screenSome(ctx context.Context, p pass, due []holder) (done []holder, err error) {
	began := time.Now()
	for _, h := range due {
		if ctx.Err() != nil || time.Since(began) > turnLength {
			break
		}
		if h.owed = !h.Ended; h.Opened && !p.covers(h.Status) {
			if h.found, err = r.screen(ctx, h); err != nil {
				// One name that the partner refuses must not hold up the rest.
				h.owed = true
				return append(done, h), fmt.Errorf("the onboarding %s: %w", h.Reference, err)
			}
			if yield.Sleep(ctx, r.pause); h.found.GetListVersion() != p.version {
				break
			}
		}
		done = append(done, h)
	}
	return done, nil //nolint:nilerr // what a cancelled turn has done is kept
}
