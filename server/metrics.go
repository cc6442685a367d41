package server

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// registerMetrics counts open processes at each scrape, from their records, so every server reports the same.
func (s *Server) registerMetrics(meter metric.Meter) error {
	open, errOpen := meter.Int64ObservableGauge("sluice_open_processes", metric.WithDescription("Processes that have not ended."))
	overdue, errOverdue := meter.Int64ObservableGauge("sluice_overdue_waits", metric.WithDescription("Open waits past their deadline."))
	up, errUp := meter.Int64ObservableGauge("sluice_database_up", metric.WithDescription("1, or absent if the counts could not be read."))
	stopped, errStopped := meter.Int64ObservableGauge("sluice_sends_stopped", metric.WithDescription("1 while the database and Temporal are from different moments."))
	_, errCensus := meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		counts, err := s.db.Census(ctx, store.Filter{WithHidden: true}, time.Now())
		if err == nil {
			o.ObserveInt64(up, 1)
		}
		if stop := store.Stopped(ctx, s.db); stop == nil {
			o.ObserveInt64(stopped, 0)
		} else if errors.Is(stop, store.ErrStopped) {
			o.ObserveInt64(stopped, 1)
		}
		for _, c := range counts {
			wait := ""
			if c.GetWait() != pb.Wait_WAIT_UNSPECIFIED {
				wait = process.Word(c.GetWait())
			}
			labels := metric.WithAttributes(
				attribute.String("kind", process.Word(c.GetKind())), attribute.String("state", process.Word(c.GetState())), attribute.String("wait", wait))
			o.ObserveInt64(open, c.GetAll(), labels)
			o.ObserveInt64(overdue, c.GetOverdue(), labels)
		}
		return err
	}, open, overdue, up, stopped)

	var errCalls error
	s.calls, errCalls = meter.Float64Histogram("sluice_call_duration", metric.WithUnit("s"), metric.WithDescription("API calls and callbacks."))
	return errors.Join(errOpen, errOverdue, errUp, errStopped, errCensus, errCalls)
}

func (s *Server) observe(ctx context.Context, method string, code codes.Code, began time.Time) {
	s.calls.Record(ctx, time.Since(began).Seconds(), metric.WithAttributes(attribute.String("method", method), attribute.String("code", code.String())))
}
