// Package engine is Sluice's connection to Temporal. Temporal's errors stop here.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	retry "github.com/cenkalti/backoff/v5"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/sluice-gateway/sluice/internal/config"
)

// Converter writes protos in binary. The default ProtoJSON refuses unknown fields, which would break
// a rolling deploy.
var Converter = converter.NewCompositeDataConverter(
	converter.NewNilPayloadConverter(),
	converter.NewProtoPayloadConverter(),
	converter.NewJSONPayloadConverter(),
)

// Engine is a client for one namespace.
type Engine struct {
	// SDK is for the worker.
	SDK       client.Client
	namespace string
	converter converter.DataConverter
}

// Dial makes a client, which connects when it is first used.
func Dial(c config.Temporal, logger *slog.Logger) (*Engine, error) {
	e := &Engine{namespace: cmp.Or(c.Namespace, client.DefaultNamespace), converter: Converter}
	// Calls fail at once while the connection is down, so it must come back promptly.
	reconnect := backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1.3, Jitter: 0.2, MaxDelay: time.Second}
	var err error
	e.SDK, err = client.NewLazyClient(client.Options{
		HostPort: c.Address, Namespace: e.namespace, DataConverter: e.converter, Logger: log.NewStructuredLogger(logger),
		ConnectionOptions: client.ConnectionOptions{DialOptions: []grpc.DialOption{
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 5 * time.Second}),
		}},
	})
	return e, err
}

// Close ends the connection.
func (e *Engine) Close() { e.SDK.Close() }

// Await waits up to half a minute for the engine, which may be starting at the same time.
func (e *Engine) Await(ctx context.Context) error {
	_, err := retry.Retry(ctx, func() (struct{}, error) { return struct{}{}, e.Ping(ctx) },
		retry.WithBackOff(retry.NewConstantBackOff(20*time.Millisecond)), retry.WithMaxElapsedTime(30*time.Second))
	return err
}
