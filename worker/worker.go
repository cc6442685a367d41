// Package worker assembles and runs the Temporal worker.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/interceptor"
	sdk "go.temporal.io/sdk/worker"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/orglimits"
	"github.com/sluice-gateway/sluice/internal/payees"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/platform/webhook"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/sftpcarrier"
	"github.com/sluice-gateway/sluice/internal/screening/identity"
	"github.com/sluice-gateway/sluice/internal/screening/rescreen"
	"github.com/sluice-gateway/sluice/workflows"
)

// Pollers is how many calls wait for workflow tasks. When none does, the engine writes the task to its
// database and reads it back; with the SDK's two, that is most tasks of a busy system.
const Pollers = 16

// cachedWorkflows bounds the worker's memory, at about 55 kB each. Any other is replayed when it is needed.
const cachedWorkflows = 3000

// Worker runs processes. It holds no state of its own: any number can share a database and an engine.
type Worker struct {
	db       *store.DB
	temporal *temporalclient.Client
	courier  *webhook.Courier
	queues   []sdk.Worker
	// carriers take files to the banks.
	carriers []func(context.Context)
	calls    activities.Calls
	intake   *intake
	lists    *lists
	every    time.Duration
	log      *slog.Logger
	failed   chan error
	working  atomic.Bool
}

// Open connects a worker, and reads its sanctions list, which is kept fresh until ctx ends.
func Open(ctx context.Context, c config.Config, t *telemetry.Telemetry) (w *Worker, err error) {
	if err := c.CheckWorker(); err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	screener, lists, err := newScreener(ctx, c.Screening, t)
	if err != nil {
		return nil, fmt.Errorf("screening: %w", err)
	}
	steps, err := newStepCounter(t.Meter)
	if err != nil {
		return nil, err
	}
	w = &Worker{failed: make(chan error, 2), intake: newIntake(), lists: lists, every: c.Watcher.Every, log: t.Log}
	if w.temporal, err = temporalclient.Dial(c, t); err != nil {
		return nil, err
	}
	if w.db, err = store.Open(ctx, string(c.Database)); err != nil {
		w.temporal.Close()
		return nil, err
	}

	rails, verifiers, err := w.newPartners(c, t)
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}

	if w.courier, err = webhook.NewCourier(w.db, c, t.Log); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	sdk.SetStickyWorkflowCacheSize(cachedWorkflows)
	options := sdk.Options{
		// How long a killed worker stalls its workflows. It must leave a query time to find another.
		StickyScheduleToStartTimeout: time.Second,
		// A call to a partner that is under way gets its answer.
		WorkerStopTimeout: partner.Timeout + 5*time.Second,
		OnFatalError:      func(err error) { w.failed <- err },
		Interceptors:      []interceptor.WorkerInterceptor{steps},
	}
	watching := w.newWatcherQueue(c.Watcher, options)
	options.Interceptors = []interceptor.WorkerInterceptor{steps, w.intake}
	options.MaxConcurrentWorkflowTaskPollers = Pollers
	payments := sdk.New(w.temporal.SDK, process.TaskQueue, options)
	w.queues = []sdk.Worker{payments, watching}
	workflows.Register(payments)
	express := &activities.Express{
		Ledger:    &activities.Ledger{DB: w.db},
		Screening: &activities.Screening{Screener: screener, DB: w.db, Countries: c.Screening.Countries, Calls: &w.calls},
		Rails:     &activities.Rails{DB: w.db, Partners: rails, Banks: c.Banks(), Calls: &w.calls},
	}
	for _, steps := range []any{express, express.Ledger, express.Screening, express.Rails} {
		payments.RegisterActivity(steps)
	}
	world := process.World{Rules: c.Rules(), AccountCurrency: ledger.Currencies(w.db), OnboardedHolder: ledger.Holders(w.db), OrgLimits: orglimits.Reader(w.db)}
	payments.RegisterActivity(&activities.Custom{DB: w.db, Temporal: w.temporal, World: world})
	payments.RegisterActivity(&activities.Batches{World: world, Screening: express.Screening, Rails: express.Rails})
	payments.RegisterActivity(&activities.Limits{DB: w.db, Rules: world.Rules})
	payments.RegisterActivity(&activities.Records{DB: w.db})
	payments.RegisterActivity(&activities.Reports{DB: w.db, Banks: banksOf(c)})
	payments.RegisterActivity(&activities.Identity{DB: w.db, Partners: verifiers, Calls: &w.calls})
	go rescreen.New(w.db, screener, c, t.Log).Run(ctx)
	go payees.CatchUp(ctx, w.db, t.Log)
	go w.db.KeepIndex(ctx, t.Log)
	return w, nil
}

// Close ends the worker's connections.
func (w *Worker) Close() error {
	w.temporal.Close()
	return w.db.Close()
}

// Run works until ctx ends, and then lets the steps under way finish. It calls started once it is taking tasks.
func (w *Worker) Run(ctx context.Context, started func()) error {
	if err := w.temporal.Await(ctx, w.db); err != nil {
		return err
	}
	for _, queue := range w.queues {
		if err := queue.Start(); err != nil {
			return err
		}
		defer queue.Stop()
	}
	go w.calls.Save(ctx, w.db)
	go w.intake.save(ctx, w.db)
	go w.courier.Run(ctx)
	for _, run := range w.carriers {
		go run(ctx)
	}
	w.lists.keepReported(ctx, w.db)
	// Payments do not wait for the watcher's schedule.
	go func() {
		if err := w.keepSchedule(ctx, w.every); err != nil && ctx.Err() == nil {
			w.log.ErrorContext(ctx, "the watcher's schedule could not be set", "error", err)
		}
	}()
	w.working.Store(true)
	defer w.working.Store(false)
	started()

	select {
	case <-ctx.Done():
		return nil
	case err := <-w.failed:
		return err
	}
}

// Ready reports whether the worker can do a step right now.
func (w *Worker) Ready(ctx context.Context) error {
	if !w.working.Load() {
		return errors.New("the worker is starting or stopping")
	}
	ctx, cancel := context.WithTimeout(ctx, process.EngineTimeout)
	defer cancel()
	return errors.Join(w.db.Ping(ctx), w.temporal.Ping(ctx))
}

// newPartners includes those that get no new work: processes that were given to them may still be open.
func (w *Worker) newPartners(c config.Config, t *telemetry.Telemetry) (rails map[process.Partner]rail.Rail, verifiers map[process.Partner]identity.HTTP, err error) {
	rails, verifiers = map[process.Partner]rail.Rail{}, map[process.Partner]identity.HTTP{}
	for name, p := range c.Partners {
		if p.Files != nil {
			outbox, err := filerail.New(w.db, c.Banks().Named(name), *p.Files, w.log)
			if err != nil {
				return nil, nil, fmt.Errorf("partners.%s.files: %w", name, err)
			}
			rails[name], w.carriers = outbox, append(w.carriers, outbox.Run)
			if p.Files.SFTP != nil {
				carrier := sftpcarrier.New(w.db, name, *p.Files, w.log)
				if err := carrier.Measure(t.Meter); err != nil {
					return nil, nil, err
				}
				w.carriers = append(w.carriers, carrier.Run)
			}
		} else if p.URL != "" {
			rails[name], verifiers[name] = rail.NewHTTP(p.URL, string(p.APIKey), p.KeyLife), identity.NewHTTP(p.URL, string(p.APIKey))
		}
	}
	return rails, verifiers, nil
}
