// Package stack is `sluice up`: the engine, the server, the worker and the sandbox on one machine.
package stack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sluice-gateway/sluice/internal/config"
	"github.com/sluice-gateway/sluice/internal/sandbox"
	"github.com/sluice-gateway/sluice/server"
)

// Options are the flags of `sluice up`.
type Options struct {
	Dir                Dir
	ConfigFile         string
	GRPCAddr, HTTPAddr string
	SanctionsDir       string
}

type stack struct {
	dir   Dir
	log   *slog.Logger
	ports listeners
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
func Up(ctx context.Context, o Options, log *slog.Logger, ready func(Runtime)) error {
	c, err := o.userConfig()
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(string(o.Dir))
	if err != nil {
		return err
	}
	s := &stack{dir: Dir(absolute), log: log, ready: make(chan struct{})}
	lock, err := s.dir.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()

	running, fail := context.WithCancelCause(ctx)
	s.fail = fail
	defer s.stop()
	if err := s.start(running, c); err != nil {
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

func (s *stack) start(ctx context.Context, c config.Config) error {
	// A killed stack leaves its runtime.json behind.
	if err := s.unpublish(); err != nil {
		return err
	}
	s.stops = append(s.stops, s.ports.close)
	if err := s.ports.open(ctx, c.Listen); err != nil {
		return err
	}
	c, err := s.resolve(c)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := s.startEngine(ctx, self); err != nil {
		return err
	}
	api, err := server.Open(ctx, c, s.log)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, func() { _ = api.Close() })
	if err := s.startSandbox(ctx); err != nil {
		return err
	}
	working := s.startWorker(ctx, self)
	if err := api.AwaitEngine(ctx); err != nil {
		return err
	}
	s.launch(ctx, func(ctx context.Context) error { return api.Serve(ctx, s.ports.grpc, s.ports.http) })
	select {
	case <-working:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	close(s.ready)
	return s.update(func(*Runtime) { s.published = true })
}

// resolve completes the config, and writes it down for the worker and the other commands.
func (s *stack) resolve(c config.Config) (config.Config, error) {
	if c.HasRail() && !c.HasScreening() {
		return c, errors.New("config: screening: needs url or sanctionsDir, since the sandbox never screens for a real rail")
	}
	id, err := s.dir.identity(!c.HasRail())
	if err != nil {
		return c, err
	}
	s.runtime = Runtime{
		GRPCAddr: s.ports.grpc.Addr().String(), HTTPURL: "http://" + s.ports.http.Addr().String(), TemporalAddr: s.ports.engine.Addr().String(),
	}
	if id.Sandbox {
		s.runtime.SandboxURL, s.runtime.CallbackSecret = "http://"+s.ports.sandbox.Addr().String(), string(id.CallbackSecret)
		c = withSandbox(c, s.runtime.SandboxURL, id.CallbackSecret)
	}
	c.Database, c.Temporal.Address = s.dir.file("sluice.db"), s.runtime.TemporalAddr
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

func (s *stack) startEngine(ctx context.Context, self string) error {
	program, err := findEngine(self)
	if err != nil {
		return err
	}
	logFile, err := os.OpenFile(s.dir.file("engine.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, func() { _ = logFile.Close() })
	_, port, _ := net.SplitHostPort(s.runtime.TemporalAddr)
	if err := s.ports.engine.Close(); err != nil {
		return err
	}
	// The engine logs to standard output, and says on standard error why it cannot run.
	s.keep(ctx, child{
		name: "engine", args: []string{program, "--supervised", "--db", s.dir.file("engine.db"), "--port", port},
		stdout: logFile, stderr: os.Stderr,
	}, func(r *Runtime) *int { return &r.EnginePID })
	return nil
}

// startWorker returns a channel that closes when the worker first says that it is ready.
func (s *stack) startWorker(ctx context.Context, self string) <-chan struct{} {
	working := make(chan struct{})
	s.keep(ctx, child{
		name: "worker", args: []string{self, "worker", "--supervised", "--config", s.dir.ConfigFile()},
		stdout: onWrite(sync.OnceFunc(func() { close(working) })), stderr: os.Stderr,
	}, func(r *Runtime) *int { return &r.WorkerPID })
	return working
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func (s *stack) keep(ctx context.Context, c child, pid func(*Runtime) *int) {
	c.started = func(id int) {
		if err := s.update(func(r *Runtime) { *pid(r) = id }); err != nil {
			s.log.Warn("runtime.json could not be written", "error", err)
		}
	}
	s.launch(ctx, func(ctx context.Context) error { return c.supervise(ctx, s.ready, s.log) })
}

func (s *stack) startSandbox(ctx context.Context) error {
	r := s.runtimeNow()
	if r.SandboxURL == "" {
		return s.ports.sandbox.Close()
	}
	partner, err := sandbox.Open(ctx, s.dir.file("sandbox.db"), fmt.Sprintf("%s/v1/callbacks/%s", r.HTTPURL, sandbox.Name), r.CallbackSecret)
	if err != nil {
		return err
	}
	s.launch(ctx, func(ctx context.Context) error {
		web := &http.Server{Handler: partner, ReadHeaderTimeout: 10 * time.Second}
		context.AfterFunc(ctx, func() { _ = web.Close() })
		if err := web.Serve(s.ports.sandbox); !errors.Is(err, http.ErrServerClosed) {
			return errors.Join(err, partner.Close())
		}
		return partner.Close()
	})
	return nil
}
