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
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/auth"
	"github.com/sluice-gateway/sluice/internal/config"
	"github.com/sluice-gateway/sluice/internal/engine"
	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

const (
	maxRequestBytes = 64 << 10
	drainTimeout    = 5 * time.Second
)

// Server holds no state of its own: any number can share a database and an engine.
type Server struct {
	pb.UnimplementedWorkflowServiceServer
	pb.UnimplementedAccountServiceServer
	pb.UnimplementedClearanceServiceServer

	config  config.Config
	desk    process.Desk
	tokens  auth.Secret
	db      *store.DB
	engine  *engine.Engine
	changes *changes
	log     *slog.Logger
}

// Open connects to the database, and opens the config's accounts.
func Open(ctx context.Context, c config.Config, logger *slog.Logger) (*Server, error) {
	if err := c.CheckServer(); err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	db, err := store.Open(ctx, c.Database)
	if err != nil {
		return nil, err
	}
	temporal, err := engine.Dial(c.Temporal, logger)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s := &Server{config: c, tokens: auth.Secret(c.Auth.Secret), db: db, engine: temporal, changes: newChanges(db), log: logger}
	s.desk = process.Desk{Rules: c.Rules(), AccountCurrency: s.accountCurrency}
	if err := s.openAccounts(ctx); err != nil {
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
	s.engine.Close()
	return s.db.Close()
}

// AwaitEngine returns once this server reaches the engine.
func (s *Server) AwaitEngine(ctx context.Context) error { return s.engine.Await(ctx) }

// Serve answers on both listeners until ctx ends, and then lets the calls under way finish.
func (s *Server) Serve(ctx context.Context, grpcListener, httpListener net.Listener) error {
	grpcServer := grpc.NewServer(grpc.ChainUnaryInterceptor(s.translateErrors, s.authenticate, checkForm))
	pb.RegisterWorkflowServiceServer(grpcServer, s)
	pb.RegisterAccountServiceServer(grpcServer, s)
	pb.RegisterClearanceServiceServer(grpcServer, s)
	grpc_health_v1.RegisterHealthServer(grpcServer, health{server: s})
	reflection.Register(grpcServer)

	// JSON calls pass through the real gRPC server, and so through the same checks.
	loop, err := grpc.NewClient("passthrough:///"+grpcListener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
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
	group.Go(func() error { return ignore(grpcServer.Serve(grpcListener), grpc.ErrServerStopped) })
	group.Go(func() error { return ignore(httpServer.Serve(httpListener), http.ErrServerClosed) })
	group.Go(func() error { s.changes.run(ctx); return nil })
	group.Go(func() error { s.sweep(ctx); return nil })
	group.Go(func() error {
		<-ctx.Done()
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

func ignore(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
