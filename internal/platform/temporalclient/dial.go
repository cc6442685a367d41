// Package temporalclient is Sluice's connection to Temporal. Temporal's errors stop here.
package temporalclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	retry "github.com/cenkalti/backoff/v5"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/contrib/opentelemetry"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
)

// Client is a client for one namespace.
type Client struct {
	// SDK and ForWorkflows are for the worker.
	SDK          client.Client
	ForWorkflows Converters
	// Codec decrypts what Temporal holds.
	Codec codec.Codec

	namespace, adopt string
	converters       Converters
	log              *slog.Logger
	// worked is set if a process was started or signalled since the last mark; stopped, if a stop was last seen in force.
	worked, stopped atomic.Bool
}

// Dial makes a client, which connects when it is first used.
func Dial(c config.Config, t *telemetry.Telemetry) (*Client, error) {
	options, err := connection(c.Temporal)
	if err != nil {
		return nil, err
	}
	keys, err := codec.New(c.Encryption.Keys)
	if err != nil {
		return nil, err
	}
	e := &Client{Codec: keys, ForWorkflows: NewConverters(insistent{keys}), converters: NewConverters(keys), namespace: options.Namespace, adopt: c.Temporal.Adopt, log: t.Log}

	options.DataConverter, options.FailureConverter = e.ForWorkflows.Data, e.ForWorkflows.Failure
	options.Logger = log.NewStructuredLogger(t.SDKLog)
	options.MetricsHandler = opentelemetry.NewMetricsHandler(opentelemetry.MetricsHandlerOptions{
		Meter: t.Meter, UseMonotonicCounters: true, OnError: func(err error) { t.Log.Warn("a metric was lost", "error", err) },
	})
	if t.Tracing {
		tracer, err := opentelemetry.NewTracingInterceptor(opentelemetry.TracerOptions{
			HeaderKey: traceHeader, DisableQueryTracing: true, DisableBaggage: true, AllowInvalidParentSpans: true,
		})
		if err != nil {
			return nil, err
		}
		options.Interceptors = append(options.Interceptors, tracer)
	}
	// What is large is encrypted, and so does not shrink.
	options.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{}
	// Calls fail at once while the connection is down, so it must come back promptly.
	reconnect := backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1.3, Jitter: 0.2, MaxDelay: time.Second}
	options.ConnectionOptions.DialOptions = append(options.ConnectionOptions.DialOptions,
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 5 * time.Second}))
	e.SDK, err = client.NewLazyClient(options)
	return e, err
}

// connection takes everything from one place, so that the credentials of one cluster never go to another.
func connection(c config.Temporal) (options client.Options, err error) {
	if c.Address != "" {
		options.HostPort = c.Address
	} else if options, err = envconfig.LoadDefaultClientOptions(); err != nil {
		return options, fmt.Errorf("the settings for Temporal: %w", err)
	}
	if options.HostPort == "" {
		return options, errors.New("config: temporal.address: is required, unless TEMPORAL_ADDRESS or a Temporal profile gives it")
	}
	options.Namespace = cmp.Or(c.Namespace, options.Namespace, client.DefaultNamespace)
	return options, nil
}

// Close ends the connection.
func (e *Client) Close() { e.SDK.Close() }

// Await waits up to half a minute for the engine, which may be starting at the same time, and then binds the database to it.
// If the two are from different moments, sends are stopped by the time that it returns.
func (e *Client) Await(ctx context.Context, db *store.DB) error {
	_, err := retry.Retry(ctx, func() (struct{}, error) {
		err := e.Bind(ctx, db)
		if errors.Is(err, errOtherNamespace) {
			return struct{}{}, retry.Permanent(err)
		}
		if err == nil {
			err = e.Survey(ctx, db)
		}
		if err == nil {
			// A new mark tells this run from any backup that was taken before it.
			e.worked.Store(true)
			err = e.KeepInStep(ctx, db)
		}
		if errors.Is(err, store.ErrStopped) {
			e.log.ErrorContext(ctx, err.Error())
			err = nil
		}
		return struct{}{}, err
	}, retry.WithBackOff(retry.NewConstantBackOff(20*time.Millisecond)), retry.WithMaxElapsedTime(30*time.Second))
	return err
}
