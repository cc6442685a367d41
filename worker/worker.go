// Package worker assembles and runs the Temporal worker.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	sdk "go.temporal.io/sdk/worker"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/config"
	"github.com/sluice-gateway/sluice/internal/engine"
	"github.com/sluice-gateway/sluice/internal/identity"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rail"
	"github.com/sluice-gateway/sluice/internal/screening"
	"github.com/sluice-gateway/sluice/internal/store"
	"github.com/sluice-gateway/sluice/workflows"
)

// Run works until ctx ends. It calls ready once it is taking tasks.
func Run(ctx context.Context, c config.Config, logger *slog.Logger, ready func()) error {
	if err := c.CheckWorker(); err != nil {
		return fmt.Errorf("config: %w", err)
	}
	screener, err := newScreener(ctx, c.Screening, logger)
	if err != nil {
		return fmt.Errorf("screening: %w", err)
	}
	db, err := store.Open(ctx, c.Database)
	if err != nil {
		return err
	}
	defer db.Close()
	temporal, err := engine.Dial(c.Temporal, logger)
	if err != nil {
		return err
	}
	defer temporal.Close()
	if err := temporal.Await(ctx); err != nil {
		return err
	}

	failed := make(chan error, 1)
	w := sdk.New(temporal.SDK, process.TaskQueue, sdk.Options{
		// How long a killed worker stalls its workflows. It must leave a query time to find another.
		StickyScheduleToStartTimeout: time.Second,
		WorkerStopTimeout:            5 * time.Second,
		OnFatalError:                 func(err error) { failed <- err },
	})
	workflows.Register(w)
	w.RegisterActivity(&activities.Records{DB: db})
	w.RegisterActivity(&activities.Ledger{DB: db})
	w.RegisterActivity(&activities.Screening{Screener: screener, DB: db})
	rails, verifiers := newPartners(c)
	w.RegisterActivity(&activities.Rails{DB: db, Partners: rails})
	w.RegisterActivity(&activities.Identity{DB: db, Partners: verifiers})
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()
	ready()

	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

func newScreener(ctx context.Context, c config.Screening, logger *slog.Logger) (screening.Screener, error) {
	if c.SanctionsDir == "" {
		return screening.NewYente(c.URL, string(c.APIKey), c.Dataset), nil
	}
	list, err := screening.OpenList(c.SanctionsDir)
	if err != nil {
		return nil, err
	}
	go list.Watch(ctx, logger)
	return list, nil
}

// newPartners includes those that get no new work: processes that were given to them may still be open.
func newPartners(c config.Config) (map[process.Partner]rail.Rail, map[process.Partner]identity.HTTP) {
	rails, verifiers := map[process.Partner]rail.Rail{}, map[process.Partner]identity.HTTP{}
	for name, p := range c.Partners {
		if p.URL != "" {
			rails[name], verifiers[name] = rail.NewHTTP(p.URL, string(p.APIKey), p.KeyLife), identity.NewHTTP(p.URL, string(p.APIKey))
		}
	}
	return rails, verifiers
}
