package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/sluice-gateway/sluice/internal/process"
)

// World is a running `sluice up`, and its usual users.
type World struct {
	T    testing.TB
	Dir  Dir
	Args []string
	// Env is added to the environment of every program.
	Env []string
	Up  *Program
	Runtime
	Conn *grpc.ClientConn

	Maker, Approver, Analyst, Operator *User
}

// Up starts a stack for one parallel test.
func Up(t *testing.T, args ...string) *World {
	t.Helper()
	t.Parallel()
	return NewWorld(t, args...)
}

// NewWorld starts `sluice up` with these flags, in a new folder.
func NewWorld(t testing.TB, args ...string) *World {
	t.Helper()
	w := &World{T: t, Dir: Dir(filepath.Join(t.TempDir(), "data dir?")), Args: args}
	w.Boot(SluicePath(t))
	w.MeetUsers()
	return w
}

// MeetUsers gives the usual users their tokens.
func (w *World) MeetUsers() {
	w.T.Helper()
	w.Maker, w.Approver = w.User("alice", "demo", process.Maker), w.User("bob", "demo", process.Approver)
	w.Analyst, w.Operator = w.User("carol", "platform", process.Compliance), w.User("olga", "platform", process.Operator)
}

// WithConfig is the flag for a config file with this content.
func WithConfig(t testing.TB, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "sluice.yaml")
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return "--config=" + file
}

// Boot starts `sluice up`, for the first time or again.
func (w *World) Boot(sluice string) {
	w.T.Helper()
	w.Up = SpawnWith(w.T, w.Env, sluice, append([]string{"up", "--data-dir", string(w.Dir), "--grpc-addr", ":0", "--http-addr", ":0"}, w.Args...)...)
	w.Up.AwaitLine(w.T, "Sluice is ready")
	w.Runtime = w.CurrentRuntime()
	w.Conn = Dial(w.T, w.GRPCAddr)
}

// Dial connects to a gRPC server until the test ends.
func Dial(t testing.TB, address string) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, conn.Close()) })
	return conn
}

// File is a path in the stack's folder.
func (w *World) File(name string) string { return filepath.Join(string(w.Dir), name) }

// CurrentRuntime reads the runtime again, since a child that is started again has another process id.
func (w *World) CurrentRuntime() Runtime {
	w.T.Helper()
	content, err := os.ReadFile(w.File("runtime.json"))
	require.NoError(w.T, err)
	return DecodeJSON[Runtime](w.T, string(content))
}

// Sluice runs a command beside the stack, and returns all that it printed.
func (w *World) Sluice(args ...string) (string, error) { return w.Run(SluicePath(w.T), args...) }

// Run is Sluice with another build of the program.
func (w *World) Run(sluice string, args ...string) (string, error) {
	cmd := exec.CommandContext(w.T.Context(), sluice, args...)
	cmd.Env = slices.Concat(os.Environ(), w.Env, []string{"SLUICE_DATA_DIR=" + string(w.Dir)})
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// MustSluice runs a command that must succeed.
func (w *World) MustSluice(args ...string) string {
	w.T.Helper()
	out, err := w.Sluice(args...)
	require.NoError(w.T, err, out)
	return out
}
