package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	// By now any server's sweep would have started it.
	startPatience = 30 * time.Second
	// A step has been failing for about a minute and a half.
	manyAttempts = 10
)

// latestWaits is how many of the latest quiet waits are asked about all the same. The task that opens a wait writes
// the record before it ends, so it may yet fail, and the engine's list takes a while to say so.
var latestWaits = 100

// quiet reports whether a record shows a wait in which its workflow has nothing to do. A record that lags does not:
// the decision that ended its wait is pending until the record catches up, and a deadline that did has passed.
func quiet(record store.Record, now time.Time) bool {
	s, wait := record.Status, record.GetWait()
	switch {
	case wait == nil, wait.GetDeadline() != nil && !wait.GetDeadline().AsTime().After(now):
		return false
	case process.TraitsOf(s).HasItems, process.AwaitsFunds(s):
		// These run steps while they wait.
		return false
	case !record.Started, s.GetRecoveries() > 0, s.GetInBatch() != nil:
		// The wait may have been opened for a workflow that has never run.
		return false
	}
	return !slices.ContainsFunc(s.GetDecisions(), func(d *pb.Decision) bool { return d.GetOutcome() == process.Pending })
}

// waiter is what is kept of a quiet process while the others are read.
type waiter struct {
	reference process.Reference
	workflow  string
	since     time.Time
}

// processes asks the engine about each open process, unless its record and the engine's list both show it at rest.
func (e *examination) processes(ctx context.Context, askEach bool) error {
	task := progress.Begin(ctx, "Asking about processes")
	defer task.End()
	asking, ctx := errgroup.WithContext(ctx)
	asking.SetLimit(8)
	ask := func(entry store.Entry) {
		task.Expect(1)
		asking.Go(func() error {
			defer task.Add(1)
			return e.process(ctx, entry.Record)
		})
	}

	var untroubled map[string]bool
	var listing sync.WaitGroup
	if !askEach {
		// An engine that cannot give this list, as an old one cannot, is asked about each.
		listing.Go(func() { untroubled, _ = e.temporal.Untroubled(ctx) })
	}
	var waiters []waiter
	err := e.db.EachOpen(ctx, func(entry store.Entry) {
		switch e.report.Open++; {
		case entry.Damage != nil:
			e.damaged(entry.Damage)
		case askEach || !quiet(entry.Record, time.Now()):
			ask(entry)
		default:
			waiters = append(waiters, waiter{process.ReferenceOf(entry.Status), process.WorkflowID(entry.Status), entry.GetWait().GetSince().AsTime()})
		}
	})
	if listing.Wait(); err == nil {
		err = e.db.EachOpenOf(ctx, doubted(waiters, untroubled), func(entry store.Entry) {
			if entry.Damage == nil {
				ask(entry)
			}
		})
	}
	return cmp.Or(asking.Wait(), err)
}

// doubted picks the latest waiters, and those for which the engine's list does not vouch.
func doubted(waiters []waiter, untroubled map[string]bool) (picked []process.Reference) {
	slices.SortFunc(waiters, func(a, b waiter) int { return b.since.Compare(a.since) })
	for i, w := range waiters {
		if i < latestWaits || !untroubled[w.workflow] {
			picked = append(picked, w.reference)
		}
	}
	return picked
}

func (e *examination) process(ctx context.Context, record store.Record) error {
	name, reference := record.GetOrg()+"/"+record.GetId(), process.ReferenceOf(record.Status)
	health, err := e.temporal.Inspect(ctx, record.Status)
	switch {
	case health.Stuck != "":
		e.found(Stuck, name, reference, "%s", health.Stuck)
	case health.Attempt >= manyAttempts:
		e.found(Retrying, name, reference, "attempt %d of a step; the last failed with: %s", health.Attempt, health.LastError)
	case errors.Is(err, temporalclient.ErrGone):
		// It may have ended, or been taken up again, since it was listed.
		young := !record.Started && !errors.Is(err, temporalclient.ErrClosed) && time.Since(record.GetStartedAt().AsTime()) < startPatience
		now, err := e.db.Record(ctx, process.KeyOf(record.Status))
		if err == nil && !process.Ended(now.Status) && now.GetRecoveries() == record.GetRecoveries() && !young {
			e.found(NoWorkflow, name, reference, "it has not ended, and no workflow runs it; any money that it holds stays held. `sluice status` hands it to an operator")
		}
		return err
	}
	return err
}
