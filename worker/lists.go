package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// lists tells others about the sanctions folder, which only a worker has.
type lists struct {
	state  func() screening.State
	maxAge time.Duration
	host   string
	log    *slog.Logger

	saved   store.FolderReport
	savedAt time.Time
}

func newScreener(ctx context.Context, c config.Screening, t *telemetry.Telemetry) (screening.Screener, *lists, error) {
	host, err := os.Hostname()
	// A partner keeps its own lists, so there is nothing to tell.
	l := &lists{state: func() screening.State { return screening.State{} }, maxAge: c.MaxAge, host: host, log: t.Log}
	if err != nil {
		return nil, nil, err
	}
	if c.SanctionsDir == "" {
		return screening.NewYente(c.URL, string(c.APIKey), c.Dataset), l, l.measure(t.Meter)
	}
	list, err := screening.OpenList(c.SanctionsDir)
	if err != nil {
		return nil, nil, err
	}
	list.LogFaults(t.Log)
	go list.Watch(ctx, t.Log)
	l.state = list.State
	return list, l, l.measure(t.Meter)
}

func (l *lists) stale(d screening.Dated) bool { return time.Since(d.Date) > l.maxAge }

// keepReported makes the first report before it returns, and the others until ctx ends.
func (l *lists) keepReported(ctx context.Context, db *store.DB) {
	l.report(ctx, db)
	go func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				l.report(ctx, db)
			}
		}
	}()
}

// report writes what the doctor needs, if it has changed or is due.
func (l *lists) report(ctx context.Context, db *store.DB) {
	state := l.state()
	r := store.FolderReport{Worker: l.host, Stale: map[string]string{}, Faults: map[string]string{}}
	for _, d := range state.Lists {
		if l.stale(d) {
			r.Stale[string(d.Source)] = fmt.Sprintf("%s is older than screening.maxAge, %g hours: fetch the list again", d, l.maxAge.Hours())
		}
	}
	for _, f := range state.Faults {
		if r.Faults[f.File] == "" {
			r.Faults[f.File] = f.Cause
		}
	}
	if reflect.DeepEqual(r, l.saved) && time.Since(l.savedAt) < store.FolderReportEvery {
		return
	}
	l.saved, l.savedAt = r, time.Now()
	if err := db.PutFolderReport(ctx, r); err != nil && ctx.Err() == nil {
		l.log.WarnContext(ctx, "the state of the sanctions folder could not be recorded", "error", err)
	}
}

func (l *lists) measure(meter metric.Meter) error {
	date, errDate := meter.Int64ObservableGauge("sluice_sanctions_list_date_seconds", metric.WithDescription("The date of a sanctions list, in Unix time."))
	stale, errStale := meter.Int64ObservableGauge("sluice_sanctions_stale_lists", metric.WithDescription("Lists in the sanctions folder that are older than screening.maxAge."))
	faults, errFaults := meter.Int64ObservableGauge("sluice_sanctions_file_faults", metric.WithDescription("Files in the sanctions folder that are refused, not read or doubled."))
	_, err := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		state := l.state()
		o.ObserveInt64(faults, int64(len(state.Faults)))
		var old int64
		for _, d := range state.Lists {
			from := "content"
			if d.ByFileTime {
				from = "file"
			}
			if l.stale(d) {
				old++
			}
			o.ObserveInt64(date, d.Date.Unix(), metric.WithAttributes(attribute.String("list", string(d.Source)), attribute.String("from", from)))
		}
		o.ObserveInt64(stale, old)
		return nil
	}, date, stale, faults)
	return errors.Join(errDate, errStale, errFaults, err)
}
