// Package server serves the API over gRPC and JSON, and takes partners' callbacks.
// It reaches workflows only by name, through the engine.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc/filters"
	"go.opentelemetry.io/otel/metric"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/test/bufconn"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/orglimits"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/gather"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/platform/webhook"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	maxRequestBytes = 64 << 10
	// callTimeout bounds a call, besides what a long poll asks for. A database that hangs is then a quick UNAVAILABLE.
	callTimeout  = 5 * time.Second
	drainTimeout = callTimeout + time.Second
)

// Server holds no state of its own: any number can share a database and an engine.
type Server struct {
	pb.UnimplementedWorkflowServiceServer
	pb.UnimplementedAccountServiceServer
	pb.UnimplementedWebhookServiceServer
	pb.UnimplementedWatcherServiceServer
	pb.UnimplementedReconciliationServiceServer
	pb.UnimplementedClearanceServiceServer
	pb.UnimplementedLimitServiceServer
	pb.UnimplementedBatchServiceServer
	pb.UnimplementedFileServiceServer
	pb.UnimplementedAuditServiceServer

	config   config.Config
	world    process.World
	tokens   auth.Verifier
	keys     codec.Codec
	db       *store.DB
	temporal *temporalclient.Client
	changes  *changes
	words    gather.Rounds[word, store.Acceptance]

	// certificate is nil without TLS.
	certificate   *certificate
	reads, writes limiter
	admission     *admission
	serving       atomic.Bool
	// uploading has a channel for each org, with a place for each upload under way.
	uploading sync.Map
	// itemDecided is nudged when a decision is stored for an item of a batch.
	itemDecided chan struct{}

	log     *slog.Logger
	calls   metric.Float64Histogram
	tracing bool
}

// Open connects to the database, and opens the config's accounts. An issuer's keys are kept fresh until ctx ends.
func Open(ctx context.Context, c config.Config, t *telemetry.Telemetry) (s *Server, err error) {
	if err := c.CheckServer(); err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	s = &Server{config: c, log: t.Log, tracing: t.Tracing, reads: newLimiter(c.RateLimits.Reads), writes: newLimiter(c.RateLimits.Writes)}
	s.words.Work = s.acceptWords
	if c.Listen.TLS.Cert != "" {
		s.certificate = &certificate{files: c.Listen.TLS, log: t.Log}
		if _, err := s.certificate.get(nil); err != nil {
			return nil, err
		}
	}
	if s.keys, err = codec.New(c.Encryption.Keys); err != nil {
		return nil, err
	}
	if s.tokens, err = auth.NewVerifier(ctx, c.Auth, t.Log); err != nil {
		return nil, err
	}
	if s.temporal, err = temporalclient.Dial(c, t); err != nil {
		return nil, err
	}
	if s.db, err = store.Open(ctx, string(c.Database)); err != nil {
		s.temporal.Close()
		return nil, err
	}
	s.world = process.World{
		Rules: c.Rules(), AccountCurrency: ledger.Currencies(s.db), OnboardedHolder: ledger.Holders(s.db), HasFile: s.db.KeepFile, CheckReadOptions: checkReadOptions,
		OrgLimits: orglimits.Reader(s.db), OrgCurrencies: ledger.OrgCurrencies(s.db), IsBook: ledger.Books(s.db),
	}
	s.itemDecided = make(chan struct{}, 1)
	s.changes, s.admission = newChanges(s.db), newAdmission(c.MaxBacklog, s.db.Backlog)
	if err := errors.Join(s.temporal.Await(ctx, s.db), s.openAccounts(ctx), webhook.Reseal(ctx, s.db, s.keys, s.log), s.registerMetrics(t.Meter)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) openAccounts(ctx context.Context) error {
	return s.db.Write(ctx, func(tx store.Tx) error {
		for _, account := range s.config.Accounts {
			opening, err := account.Balance()
			if err != nil {
				return err
			}
			if err := ledger.Open(ctx, tx, ledger.Key{Org: account.Org, ID: account.ID}, opening); err != nil {
				return err
			}
		}
		return nil
	})
}

// Close ends the server's connections.
func (s *Server) Close() error {
	s.temporal.Close()
	return s.db.Close()
}

// Serve answers on both listeners until ctx ends, and then lets the calls under way finish.
func (s *Server) Serve(ctx context.Context, grpcListener, httpListener net.Listener) error {
	options := append(connectionLimits(), grpc.ChainUnaryInterceptor(s.translateErrors, bound, s.authenticate, checkForm, s.withClearances))
	if s.tracing {
		options = append(options, grpc.StatsHandler(otelgrpc.NewServerHandler(otelgrpc.WithFilter(filters.Not(filters.HealthCheck())))))
	}
	grpcServer := grpc.NewServer(options...)
	pb.RegisterWorkflowServiceServer(grpcServer, s)
	pb.RegisterAccountServiceServer(grpcServer, s)
	pb.RegisterLimitServiceServer(grpcServer, s)
	pb.RegisterAuditServiceServer(grpcServer, s)
	pb.RegisterClearanceServiceServer(grpcServer, s)
	pb.RegisterReconciliationServiceServer(grpcServer, s)
	pb.RegisterBatchServiceServer(grpcServer, s)
	pb.RegisterFileServiceServer(grpcServer, s)
	pb.RegisterWatcherServiceServer(grpcServer, s)
	pb.RegisterWebhookServiceServer(grpcServer, s)
	grpc_health_v1.RegisterHealthServer(grpcServer, health{server: s})
	reflection.Register(grpcServer)

	// JSON calls pass through the real gRPC server, and so through the same checks.
	// They get there in memory, which needs no certificate.
	inMemory := bufconn.Listen(256 << 10)
	loop, err := grpc.NewClient("passthrough:///gateway",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return inMemory.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(2*maxPageBytes)))
	if err != nil {
		return err
	}
	defer loop.Close()
	handler, err := s.routes(ctx, loop)
	if err != nil {
		return err
	}
	httpServer := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: maxRequestBytes, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}

	group, ctx := errgroup.WithContext(ctx)
	s.serving.Store(true)
	group.Go(func() error { return ignore(grpcServer.Serve(inMemory), grpc.ErrServerStopped) })
	group.Go(func() error {
		return ignore(grpcServer.Serve(s.secure(doorman{grpcListener}, "h2")), grpc.ErrServerStopped)
	})
	group.Go(func() error {
		return ignore(httpServer.Serve(s.secure(httpListener, "h2", "http/1.1")), http.ErrServerClosed)
	})
	group.Go(func() error { s.changes.run(ctx); return nil })
	group.Go(func() error { s.watchInboxes(ctx); return nil })
	group.Go(func() error { s.wakeBatches(ctx); return nil })
	group.Go(func() error { s.sweep(ctx); return nil })
	group.Go(func() error {
		<-ctx.Done()
		s.serving.Store(false)
		draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		context.AfterFunc(draining, grpcServer.Stop)
		if httpServer.Shutdown(draining) != nil {
			_ = httpServer.Close()
		}
		grpcServer.GracefulStop()
		return nil
	})
	return group.Wait()
}

func bound(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	timeout := callTimeout
	if poll, ok := req.(*pb.GetStatusRequest); ok && poll.AfterVersion != nil {
		timeout += max(0, min(maxLongPoll, longPoll(poll)))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return next(ctx, req)
}

func ignore(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
