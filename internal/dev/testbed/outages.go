package testbed

import (
	"os"
	"syscall"

	"github.com/stretchr/testify/require"
)

// KillWorker sends SIGKILL, and returns once `up` has started another.
func (w *World) KillWorker() {
	w.T.Helper()
	w.Kill(func(r Runtime) int { return r.WorkerPID })
}

// Kill sends SIGKILL to a child of `up`, and returns once `up` has started another.
func (w *World) Kill(pid func(Runtime) int) {
	w.T.Helper()
	old := pid(w.CurrentRuntime())
	require.NoError(w.T, syscall.Kill(old, syscall.SIGKILL))
	Eventually(w.T, "the child is started again", func() bool { return pid(w.CurrentRuntime()) != old })
}

// keepDown kills a child, and breaks a file without which its successors give up, until resume is called.
func (w *World) keepDown(file string, pid func(Runtime) int) (resume func()) {
	w.T.Helper()
	require.NoError(w.T, os.Rename(file, file+".hidden"))
	require.NoError(w.T, os.Symlink(file, file))
	w.Kill(pid)
	return func() {
		require.NoError(w.T, os.Remove(file))
		require.NoError(w.T, os.Rename(file+".hidden", file))
	}
}

// WithoutWorker keeps the worker down until resume is called.
func (w *World) WithoutWorker() (resume func()) {
	w.T.Helper()
	return w.keepDown(w.Dir.ConfigFile(), func(r Runtime) int { return r.WorkerPID })
}

// WithoutEngine keeps the engine down until resume is called.
func (w *World) WithoutEngine() (resume func()) {
	w.T.Helper()
	return w.keepDown(w.File("engine.db.lock"), func(r Runtime) int { return r.EnginePID })
}

// Crash kills the whole stack at once, and starts it again.
func (w *World) Crash() {
	w.T.Helper()
	runtime := w.CurrentRuntime()
	require.NoError(w.T, w.Up.Process.Signal(syscall.SIGSTOP))
	require.NoError(w.T, syscall.Kill(runtime.EnginePID, syscall.SIGKILL))
	require.NoError(w.T, syscall.Kill(runtime.WorkerPID, syscall.SIGKILL))
	w.Up.Signal(syscall.SIGKILL)
	w.Boot(SluicePath(w.T))
}
