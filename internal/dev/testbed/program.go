package testbed

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

// Tests read a command's two streams as one, and on a busy machine any command may be slow enough to show progress.
var _ = os.Setenv("SLUICE_PROGRESS", "off")

// output collects what a process prints.
type output struct {
	mu  sync.Mutex
	all bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.all.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.all.String()
}

// Program is a process that the test started, and ends.
type Program struct {
	*exec.Cmd
	Printed *output
	exited  chan struct{}
}

// SluicePath is the program that `make build` built.
func SluicePath(t testing.TB) string {
	t.Helper()
	path := filepath.Join(testenv.Root(t), "bin", "sluice")
	require.FileExists(t, path, "run `make build` first")
	return path
}

// Spawn starts a program, which is stopped when the test ends.
func Spawn(t testing.TB, path string, args ...string) *Program {
	t.Helper()
	return SpawnWith(t, nil, path, args...)
}

// SpawnWith is Spawn with more in the environment.
func SpawnWith(t testing.TB, env []string, path string, args ...string) *Program {
	t.Helper()
	//nolint:noctx // the cleanup stops it gently, which the test's context would not
	p := &Program{Cmd: exec.Command(path, args...), Printed: &output{}, exited: make(chan struct{})}
	p.Stdout, p.Stderr, p.Env = p.Printed, p.Printed, append(os.Environ(), env...)
	require.NoError(t, p.Start())
	go func() {
		_ = p.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Stop()
		if t.Failed() {
			t.Logf("%v printed:\n%.4000s", args, p.Printed)
		}
	})
	return p
}

// Signal sends a signal, and waits until the process and all that share its output are gone.
func (p *Program) Signal(sig syscall.Signal) {
	_ = p.Process.Signal(sig)
	<-p.exited
}

// Stop ends the program gently.
func (p *Program) Stop() { p.Signal(syscall.SIGTERM) }

// AwaitLine waits until the program has printed this.
func (p *Program) AwaitLine(t testing.TB, text string) {
	t.Helper()
	Eventually(t, "it prints "+text, func() bool {
		require.True(t, p.Alive(), "%v exited: %s", p.Args, p.Printed)
		return strings.Contains(p.Printed.String(), text)
	})
}

// Alive says whether the program still runs.
func (p *Program) Alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}
