package sftpcarrier

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// task is a part of the work that fails by itself.
type task string

const (
	keepingFolders task = "folders"
	connecting     task = "connect"
	uploading      task = "upload"
	fetching       task = "fetch"
)

// quietFor is the least time between two complaints of one task.
const quietFor = time.Minute

type health struct {
	log *slog.Logger

	mu      sync.Mutex
	failing map[task]bool
	// toldAt is when a task's failure was last logged, and told whether its recovery is yet to be.
	toldAt map[task]time.Time
	told   map[task]bool
}

func newHealth(log *slog.Logger) *health {
	return &health{log: log, failing: map[task]bool{}, toldAt: map[task]time.Time{}, told: map[task]bool{}}
}

// note takes the result of a task's latest try.
func (h *health) note(ctx context.Context, t task, err error) {
	if ctx.Err() != nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failing[t] = err != nil
	switch {
	case err != nil && time.Since(h.toldAt[t]) >= quietFor:
		h.toldAt[t], h.told[t] = time.Now(), true
		h.log.ErrorContext(ctx, "SFTP is failing", "task", t, "error", err)
	case err == nil && h.told[t]:
		h.told[t] = false
		h.log.InfoContext(ctx, "SFTP works again", "task", t)
	}
}

// forget drops what only the worker whose turn it is can know.
func (h *health) forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	clear(h.failing)
}

// Measure adds the carrier's gauges to a meter.
func (c *Carrier) Measure(meter metric.Meter) error {
	failing, errFailing := meter.Int64ObservableGauge("sluice_sftp_failing", metric.WithDescription("1 while a task of carrying files to or from a bank fails."))
	held, errHeld := meter.Int64ObservableGauge("sluice_sftp_held_files", metric.WithDescription("Files for a bank that wait for an operator."))
	partner := attribute.String("partner", string(c.partner))
	_, err := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		if files, err := os.ReadDir(c.path(heldFolder)); err == nil {
			o.ObserveInt64(held, int64(len(files)), metric.WithAttributes(partner))
		}
		c.health.mu.Lock()
		defer c.health.mu.Unlock()
		for t, fails := range c.health.failing {
			var value int64
			if fails {
				value = 1
			}
			o.ObserveInt64(failing, value, metric.WithAttributes(partner, attribute.String("task", string(t))))
		}
		return nil
	}, failing, held)
	return errors.Join(errFailing, errHeld, err)
}
