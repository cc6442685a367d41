// Package stack is `sluice up`: the engine, the server, the worker and the sandbox on one machine.
package stack

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/server"
)

// Options are the flags of `sluice up`.
type Options struct {
	Dir                Dir
	ConfigFile         string
	GRPCAddr, HTTPAddr string
	ConsoleAddr        string
	SanctionsDir       string
	FileBanks          bool
}

type stack struct {
	dir       Dir
	log       *slog.Logger
	telemetry *telemetry.Telemetry
	ports     listeners
	// banks are the pretend ones that take files.
	banks []sandbox.Bank
	// fail ends the stack, with a cause.
	fail context.CancelCauseFunc
	// stops undo the starts, last first.
	stops []func()
	ready chan struct{}

	mu        sync.Mutex
	runtime   Runtime
	published bool
}

// Up runs the stack until ctx ends, and calls ready once it can take a payment.
func Up(ctx context.Context, o Options, t *telemetry.Telemetry, ready func(Runtime)) error {
	c, err := o.userConfig()
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(string(o.Dir))
	if err != nil {
		return err
	}
	s := &stack{dir: Dir(absolute), log: t.Log, telemetry: t, ready: make(chan struct{})}
	lock, err := s.dir.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()

	running, fail := context.WithCancelCause(ctx)
	s.fail = fail
	defer s.stop()
	if err := s.start(running, c, o); err != nil {
		fail(err)
	} else {
		ready(s.runtimeNow())
	}
	<-running.Done()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

func (s *stack) start(ctx context.Context, c config.Config, o Options) error {
	// A killed stack leaves its runtime.json behind.
	if err := s.unpublish(); err != nil {
		return err
	}
	s.stops = append(s.stops, s.ports.close)
	if err := s.ports.open(ctx, c.Listen, o.ConsoleAddr); err != nil {
		return err
	}
	c, err := s.resolve(c, o.FileBanks)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := s.startEngine(ctx, self, c.Watcher.Every > 0); err != nil {
		return err
	}
	working := s.startWorker(ctx, self)
	api, err := server.Open(ctx, c, s.telemetry)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, func() { _ = api.Close() })
	if err := s.startSandbox(ctx); err != nil {
		return err
	}
	s.launch(ctx, func(ctx context.Context) error { return api.Serve(ctx, s.ports.grpc, s.ports.http) })
	if err := s.startConsole(ctx, c.Auth); err != nil {
		return err
	}
	select {
	case <-working:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	metrics, err := s.telemetry.Serve(ctx, anyPort, api.Ready)
	if err != nil {
		return err
	}
	close(s.ready)
	return s.update(func(r *Runtime) { r.MetricsURL, s.published = metrics+"/metrics", true })
}

// resolve completes the config, and writes it down for the worker and the other commands.
func (s *stack) resolve(c config.Config, fileBanks bool) (config.Config, error) {
	if c.HasRail() && !c.HasScreening() {
		return c, errors.New("config: screening: needs url or sanctionsDir, since the sandbox never screens for a real rail")
	}
	id, err := s.dir.identity(!c.HasRail())
	if err != nil {
		return c, err
	}
	s.runtime = Runtime{
		GRPCAddr: s.ports.grpc.Addr().String(), HTTPURL: "http://" + s.ports.http.Addr().String(), TemporalAddr: s.ports.engine,
		ConsoleURL:       "http://" + s.ports.console.Addr().String(),
		WorkerMetricsURL: "http://" + s.ports.workerMetrics + "/metrics",
	}
	if id.Sandbox {
		s.runtime.SandboxURL, s.runtime.CallbackSecret = "http://"+s.ports.sandbox.Addr().String(), string(id.CallbackSecret)
		c = withSandbox(c, s.runtime.SandboxURL, id.CallbackSecret)
		s.addBanks(c.Partners, fileBanks)
	}
	c.Database, c.Temporal.Address = config.Secret(s.dir.file("sluice.db")), s.runtime.TemporalAddr
	c.Listen = config.Listen{GRPC: s.runtime.GRPCAddr, HTTP: s.ports.http.Addr().String()}
	// The folder's own key stays last, to read what was written before the config had any.
	c.Encryption.Keys = append(c.Encryption.Keys, id.EncryptionKey)
	if c.Auth.Secret == "" {
		c.Auth.Secret = id.TokenSecret
	}
	content, err := yaml.Marshal(c)
	if err != nil {
		return c, err
	}
	return c, writeSecret(s.dir.ConfigFile(), content)
}

// launch runs a part until the stack stops it. If the part fails, so does the stack.
func (s *stack) launch(ctx context.Context, part func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := part(ctx); err != nil {
			s.fail(err)
		}
	}()
	s.stops = append(s.stops, func() { cancel(); <-done })
}

func (s *stack) stop() {
	if err := s.unpublish(); err != nil {
		s.log.Warn("runtime.json could not be removed", "error", err)
	}
	for i := len(s.stops) - 1; i >= 0; i-- {
		s.stops[i]()
	}
}
