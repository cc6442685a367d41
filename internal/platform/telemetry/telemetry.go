// Package telemetry gives a process its log, its Prometheus metrics and its OpenTelemetry traces.
// Nothing that goes to any of them holds a name, an account number or a secret.
package telemetry

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// Telemetry is where one process reports.
type Telemetry struct {
	Log *slog.Logger
	// SDKLog leaves out the routine that the SDK tells of below warnings.
	SDKLog *slog.Logger
	Meter  metric.Meter
	// Tracing is on if OpenTelemetry's standard variables name a collector.
	Tracing bool

	metrics http.Handler
	traces  *sdktrace.TracerProvider
}

// Quiet reports nothing. It is for commands that print their own findings.
func Quiet() *Telemetry {
	nowhere := slog.New(slog.DiscardHandler)
	return &Telemetry{Log: nowhere, SDKLog: nowhere, Meter: noop.Meter{}}
}

// New sets up the telemetry of a long-running process.
func New(ctx context.Context, service string) (*Telemetry, error) {
	t := &Telemetry{
		Log:    slog.New(slog.NewTextHandler(os.Stderr, nil)),
		SDKLog: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { t.Log.Warn("telemetry was lost", "error", err) }))

	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo(), exporter.WithoutTargetInfo())
	if err != nil {
		return nil, err
	}
	// Every histogram here is of seconds, and the default buckets are for milliseconds.
	seconds := sdkmetric.NewView(sdkmetric.Instrument{Kind: sdkmetric.InstrumentKindHistogram},
		sdkmetric.Stream{Aggregation: sdkmetric.AggregationExplicitBucketHistogram{Boundaries: prometheus.DefBuckets}})
	t.Meter = sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader), sdkmetric.WithView(seconds)).Meter("sluice")
	t.metrics = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})

	if t.Tracing = os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""; t.Tracing {
		err = t.trace(ctx, service)
	}
	return t, err
}

func (t *Telemetry) trace(ctx context.Context, service string) error {
	collector, err := otlptracehttp.New(ctx)
	if err != nil {
		return err
	}
	self, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", service)), resource.WithFromEnv())
	if err != nil {
		return err
	}
	t.traces = sdktrace.NewTracerProvider(sdktrace.WithBatcher(collector), sdktrace.WithResource(self))
	otel.SetTracerProvider(t.traces)
	otel.SetTextMapPropagator(propagation.TraceContext{})
	return nil
}

// Close sends the last spans.
func (t *Telemetry) Close() {
	if t.traces != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		_ = t.traces.Shutdown(ctx)
	}
}
