package stack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
)

func (s *stack) startEngine(ctx context.Context, self string, schedules bool) error {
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
	// The engine logs to standard output, and says on standard error why it cannot run.
	s.keep(ctx, child{
		name: "engine", args: []string{program, "--supervised", "--db", s.dir.file("engine.db"), "--port", port, fmt.Sprint("--schedules=", schedules)},
		stdout: logFile, stderr: os.Stderr,
	}, func(r *Runtime) *int { return &r.EnginePID })
	return nil
}

// startWorker returns a channel that closes when the worker first says that it is ready.
func (s *stack) startWorker(ctx context.Context, self string) <-chan struct{} {
	working := make(chan struct{})
	s.keep(ctx, child{
		name: "worker", args: []string{self, "worker", "--supervised", "--config", s.dir.ConfigFile(), "--metrics-addr", s.ports.workerMetrics},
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
	partner.PlayBanks(s.banks, s.log)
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
