package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/program/stack"
)

// patience is how long a test waits for what must happen. It covers a killed worker's time-outs on a busy machine.
const patience = 60 * time.Second

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(giveUp), "gave up waiting until %s", what)
	}
}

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

// program is a process that the test started, and ends.
type program struct {
	*exec.Cmd
	output *output
	exited chan struct{}
}

func sluicePath(t testing.TB) string {
	t.Helper()
	path := filepath.Join(testenv.Root(t), "bin", "sluice")
	require.FileExists(t, path, "run `make build` first")
	return path
}

func spawn(t testing.TB, path string, args ...string) *program {
	t.Helper()
	return spawnWith(t, nil, path, args...)
}

func spawnWith(t testing.TB, env []string, path string, args ...string) *program {
	t.Helper()
	//nolint:noctx // the cleanup stops it gently, which the test's context would not
	p := &program{Cmd: exec.Command(path, args...), output: &output{}, exited: make(chan struct{})}
	p.Stdout, p.Stderr, p.Env = p.output, p.output, append(os.Environ(), env...)
	require.NoError(t, p.Start())
	go func() {
		_ = p.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.stop()
		if t.Failed() {
			t.Logf("%v printed:\n%.4000s", args, p.output)
		}
	})
	return p
}

// signal sends a signal, and waits until the process and all that share its output are gone.
func (p *program) signal(sig syscall.Signal) {
	_ = p.Process.Signal(sig)
	<-p.exited
}

func (p *program) stop() { p.signal(syscall.SIGTERM) }

func (p *program) awaitLine(t testing.TB, text string) {
	t.Helper()
	eventually(t, "it prints "+text, func() bool {
		require.True(t, p.alive(), "%v exited: %s", p.Args, p.output)
		return strings.Contains(p.output.String(), text)
	})
}

func (p *program) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// world is a running `sluice up`, and its usual users.
type world struct {
	t    testing.TB
	dir  stack.Dir
	args []string
	// env is added to the environment of every program.
	env []string
	up  *program
	stack.Runtime
	conn *grpc.ClientConn

	maker, approver, analyst, operator *user
}

// up starts a stack for one parallel test.
func up(t *testing.T, args ...string) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, args...)
}

func newWorld(t testing.TB, args ...string) *world {
	t.Helper()
	w := &world{t: t, dir: stack.Dir(filepath.Join(t.TempDir(), "data dir?")), args: args}
	w.boot(sluicePath(t))
	w.meetUsers()
	return w
}

func (w *world) meetUsers() {
	w.t.Helper()
	w.maker, w.approver = w.user("alice", "demo", process.Maker), w.user("bob", "demo", process.Approver)
	w.analyst, w.operator = w.user("carol", "platform", process.Compliance), w.user("olga", "platform", process.Operator)
}

// withConfig is the flag for a config file with this content.
func withConfig(t testing.TB, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "sluice.yaml")
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return "--config=" + file
}

// boot starts `sluice up`, for the first time or again.
func (w *world) boot(sluice string) {
	w.t.Helper()
	w.up = spawnWith(w.t, w.env, sluice, append([]string{"up", "--data-dir", string(w.dir), "--grpc-addr", ":0", "--http-addr", ":0"}, w.args...)...)
	w.up.awaitLine(w.t, "Sluice is ready")
	w.Runtime = w.runtime()
	w.conn = dial(w.t, w.GRPCAddr)
}

func dial(t testing.TB, address string) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, conn.Close()) })
	return conn
}

func (w *world) file(name string) string { return filepath.Join(string(w.dir), name) }

func (w *world) runtime() stack.Runtime {
	w.t.Helper()
	runtime, err := w.dir.Runtime()
	require.NoError(w.t, err)
	return runtime
}

// killWorker sends SIGKILL, and returns once `up` has started another.
func (w *world) killWorker() {
	w.t.Helper()
	w.kill(func(r stack.Runtime) int { return r.WorkerPID })
}

func (w *world) kill(pid func(stack.Runtime) int) {
	w.t.Helper()
	old := pid(w.runtime())
	require.NoError(w.t, syscall.Kill(old, syscall.SIGKILL))
	eventually(w.t, "the child is started again", func() bool { return pid(w.runtime()) != old })
}

// keepDown kills a child, and breaks a file without which its successors give up, until resume is called.
func (w *world) keepDown(file string, pid func(stack.Runtime) int) (resume func()) {
	w.t.Helper()
	require.NoError(w.t, os.Rename(file, file+".hidden"))
	require.NoError(w.t, os.Symlink(file, file))
	w.kill(pid)
	return func() {
		require.NoError(w.t, os.Remove(file))
		require.NoError(w.t, os.Rename(file+".hidden", file))
	}
}

func (w *world) withoutWorker() (resume func()) {
	w.t.Helper()
	return w.keepDown(w.dir.ConfigFile(), func(r stack.Runtime) int { return r.WorkerPID })
}

func (w *world) withoutEngine() (resume func()) {
	w.t.Helper()
	return w.keepDown(w.file("engine.db.lock"), func(r stack.Runtime) int { return r.EnginePID })
}

// crash kills the whole stack at once, and starts it again.
func (w *world) crash() {
	w.t.Helper()
	runtime := w.runtime()
	require.NoError(w.t, w.up.Process.Signal(syscall.SIGSTOP))
	require.NoError(w.t, syscall.Kill(runtime.EnginePID, syscall.SIGKILL))
	require.NoError(w.t, syscall.Kill(runtime.WorkerPID, syscall.SIGKILL))
	w.up.signal(syscall.SIGKILL)
	w.boot(sluicePath(w.t))
}

// sluice runs a command beside the stack, and returns all that it printed.
func (w *world) sluice(args ...string) (string, error) { return w.run(sluicePath(w.t), args...) }

func (w *world) run(sluice string, args ...string) (string, error) {
	cmd := exec.CommandContext(w.t.Context(), sluice, args...)
	cmd.Env = slices.Concat(os.Environ(), w.env, []string{"SLUICE_DATA_DIR=" + string(w.dir)})
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (w *world) mustSluice(args ...string) string {
	w.t.Helper()
	out, err := w.sluice(args...)
	require.NoError(w.t, err, out)
	return out
}

func decodeJSON[T any](t testing.TB, body string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(body), &value), body)
	return value
}
