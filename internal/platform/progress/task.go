// Package progress shows what a slow command is doing. Any code may begin a task, and it is shown only if the
// context has a Meter.
package progress

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// Task is a piece of work under way. Many goroutines may use it.
type Task struct {
	meter       *Meter
	began       time.Time
	label       atomic.Pointer[string]
	done, total atomic.Int64
}

// Begin shows a task until its End. The label says what is counted, if anything is.
func Begin(ctx context.Context, label string) *Task {
	t := &Task{began: time.Now()}
	t.Turn(label, 0, 0)
	if t.meter, _ = ctx.Value(meterKey{}).(*Meter); t.meter != nil {
		t.meter.add(t)
	}
	return t
}

// Turn replaces all that the task shows. A total of 0 is unknown.
func (t *Task) Turn(label string, done, total int64) {
	t.label.Store(&label)
	t.done.Store(done)
	t.total.Store(total)
}

// Expect adds to the total.
func (t *Task) Expect(n int) { t.total.Add(int64(n)) }

// Add counts work that is done.
func (t *Task) Add(n int) { t.done.Add(int64(n)) }

// End takes the task off the meter. It may be called again.
func (t *Task) End() {
	if t.meter != nil {
		t.meter.remove(t)
	}
}

// Reading counts the bytes that are read from r.
func (t *Task) Reading(r io.Reader) io.Reader { return io.TeeReader(r, byteCounter{t}) }

type byteCounter struct{ *Task }

func (c byteCounter) Write(p []byte) (int, error) {
	c.Add(len(p))
	return len(p), nil
}

func (t *Task) String() string {
	switch label, done, total := *t.label.Load(), t.done.Load(), t.total.Load(); {
	case total > 0:
		return fmt.Sprintf("%s: %s of %s", label, grouped(done), grouped(total))
	case done > 0:
		return label + ": " + grouped(done)
	default:
		return label
	}
}

func grouped(n int64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
