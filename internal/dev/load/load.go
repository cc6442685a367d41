// Package load puts load on Sluice and times it, for `sluice bench` and the benchmarks.
package load

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Job is the work that is timed. It gets an id that no other has had.
type Job func(ctx context.Context, id string) error

// Plan has each caller run one job after another, until Count have begun and Duration has passed.
type Plan struct {
	Callers, Count int
	Duration       time.Duration
}

// Result is how long a plan took, and each of its jobs.
type Result struct {
	Elapsed time.Duration
	Times   []time.Duration
}

// PerSecond is the rate at which jobs were finished.
func (r Result) PerSecond() float64 { return float64(len(r.Times)) / r.Elapsed.Seconds() }

// Percentile is the time within which that part of the jobs were finished. There must be one at least.
func (r Result) Percentile(percent int) time.Duration {
	return slices.Sorted(slices.Values(r.Times))[min(len(r.Times)*percent/100, len(r.Times)-1)]
}

// Run follows the plan, or stops at the first error. Either way it returns the jobs that were finished.
func (p Plan) Run(ctx context.Context, job Job) (result Result, err error) {
	var mu sync.Mutex
	var begun atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for range p.Callers {
		group.Go(func() error {
			for begun.Add(1) <= int64(p.Count) || time.Since(start) < p.Duration {
				began := time.Now()
				if err := job(ctx, "bench-"+rand.Text()); err != nil {
					return err
				}
				mu.Lock()
				result.Times = append(result.Times, time.Since(began))
				mu.Unlock()
			}
			return nil
		})
	}
	err = group.Wait()
	result.Elapsed = time.Since(start)
	return result, err
}
