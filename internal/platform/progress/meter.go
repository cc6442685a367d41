package progress

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
)

// Style is how a meter writes.
type Style int

const (
	// Silent writes nothing.
	Silent Style = iota
	// Terminal rewrites one line, and leaves nothing behind.
	Terminal
	// Lines adds a line now and then, for a file or a pipe.
	Lines
	// Timed is Lines, with one more as each task ends that says how long it took.
	Timed
)

const (
	wipe = "\x1b[K"
	// A line that wrapped could not be rewritten. The cursor goes back, so that another program's output replaces the line.
	rewrite = "\x1b[?7l" + wipe + "%s\x1b[?7h\r"
)

// Meter shows the tasks of one command.
type Meter struct {
	to    io.Writer
	style Style
	began time.Time

	mu    sync.Mutex
	tasks []*Task
	// drawn is set while the terminal shows the meter.
	drawn bool
	// yields is set while it shows part of a line of output, or a write blocks, as for a pager.
	yields bool
}

type meterKey struct{}

// Show returns a context whose tasks are shown until it ends. A quick command shows none.
func Show(ctx context.Context, to io.Writer, style Style) (context.Context, *Meter) {
	m := &Meter{to: to, style: style, began: time.Now()}
	// Lines come ever less often, so that a command which runs for hours fills no log.
	first, then := 2*time.Second, func() time.Duration { return max(5*time.Second, time.Since(m.began)/10) }
	if style == Terminal {
		first, then = time.Second, func() time.Duration { return 200 * time.Millisecond }
	}
	go func() {
		for pause := first; style != Silent; pause = then() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
				m.draw()
			}
		}
	}()
	return context.WithValue(ctx, meterKey{}, m), m
}

func (m *Meter) add(t *Task) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tasks = append(m.tasks, t)
}

func (m *Meter) remove(t *Task) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.Index(m.tasks, t); i >= 0 {
		m.tasks = slices.Delete(m.tasks, i, i+1)
		if m.erase(); m.style == Timed {
			fmt.Fprintf(m.to, "%s (took %.2f s)\n", t, time.Since(t.began).Seconds())
		}
	}
}

func (m *Meter) draw() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.tasks) == 0 || m.yields {
		return
	}
	parts := make([]string, len(m.tasks))
	for i, t := range m.tasks {
		parts[i] = t.String()
	}
	format := "%s\n"
	if m.drawn = m.style == Terminal; m.drawn {
		format = rewrite
	}
	fmt.Fprintf(m.to, format, fmt.Sprintf("[%.0f s] %s", time.Since(m.began).Seconds(), strings.Join(parts, "; ")))
}

func (m *Meter) erase() {
	if m.drawn {
		fmt.Fprint(m.to, wipe)
		m.drawn = false
	}
}

// Around wraps the command's own output, so that the meter keeps out of its way. onScreen says that it goes to a terminal.
func (m *Meter) Around(out io.Writer, onScreen bool) io.Writer { return output{m, out, onScreen} }

type output struct {
	meter    *Meter
	to       io.Writer
	onScreen bool
}

func (o output) Write(p []byte) (int, error) {
	if m := o.meter; m.style == Terminal && len(p) > 0 {
		m.mu.Lock()
		if m.yields = true; o.onScreen {
			m.erase()
		}
		m.mu.Unlock()
		defer func() {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.yields = o.onScreen && p[len(p)-1] != '\n'
		}()
	}
	return o.to.Write(p)
}
