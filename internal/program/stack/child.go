package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// child is a program that the stack keeps running.
type child struct {
	name           string
	args           []string
	stdout, stderr io.Writer
	// started is told each new process id.
	started func(pid int)
}

// supervise runs the child until ctx ends. If it dies before the stack is ready it is not started
// again: its reason is the user's to read.
func (c child) supervise(ctx context.Context, ready <-chan struct{}, log *slog.Logger) error {
	const shortest, longest = 100 * time.Millisecond, 5 * time.Second
	pause := shortest
	for {
		began := time.Now()
		err := c.run(ctx)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // it was told to stop
		}
		select {
		case <-ready:
		default:
			return fmt.Errorf("the %s did not start: %w", c.name, err)
		}
		// Only a child that gives up by itself, again and again, is made to wait longer.
		exit, ok := errors.AsType[*exec.ExitError](err)
		if pause = min(longest, 2*pause); time.Since(began) > longest || ok && !exit.Exited() {
			pause = shortest
		}
		log.WarnContext(ctx, "the "+c.name+" died, and is started again", "cause", err)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}

func (c child) run(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Stdout, cmd.Stderr = c.stdout, c.stderr
	// In a group of its own it misses the terminal's Ctrl-C, and is stopped in its turn.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 3 * time.Second
	// The child exits when this pipe closes, which it does however this process dies.
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.started(cmd.Process.Pid)
	return cmp.Or(cmd.Wait(), errors.New("it exited"))
}

// findEngine looks beside this program, and then on the PATH.
func findEngine(self string) (string, error) {
	const name = "sluice-engine"
	if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
		return path, nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is neither beside %s nor on the PATH: `make build` and `make install` make both programs", name, self)
	}
	return path, nil
}

// ExitWithParent is the child's half of the arrangement in run.
func ExitWithParent() {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
}
