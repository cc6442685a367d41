package progress

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// watch runs a command on a clock of its own, and returns what its meter wrote.
func watch(t *testing.T, style Style, command func(ctx context.Context, m *Meter, screen io.Writer)) string {
	t.Helper()
	var screen strings.Builder
	synctest.Test(t, func(t *testing.T) {
		ctx, m := Show(t.Context(), &screen, style)
		command(ctx, m, &screen)
	})
	return screen.String()
}

func working(d time.Duration) func(context.Context, *Meter, io.Writer) {
	return func(ctx context.Context, _ *Meter, _ io.Writer) {
		task := Begin(ctx, "Replaying")
		defer task.End()
		task.Expect(20_000)
		task.Add(1005)
		time.Sleep(d)
	}
}

func TestAQuickCommandShowsNothing(t *testing.T) {
	assert.Empty(t, watch(t, Terminal, working(900*time.Millisecond)))
	assert.Empty(t, watch(t, Lines, working(1900*time.Millisecond)))
	assert.Empty(t, watch(t, Silent, working(time.Minute)))
}

func TestAFileGetsPlainLines(t *testing.T) {
	const lines = "[2 s] Replaying: 1,005 of 20,000\n[7 s] Replaying: 1,005 of 20,000\n"
	assert.Equal(t, lines, watch(t, Lines, working(8*time.Second)))
	assert.Equal(t, lines+"Replaying: 1,005 of 20,000 (took 8.00 s)\n", watch(t, Timed, working(8*time.Second)))
}

func TestATerminalIsLeftClean(t *testing.T) {
	line := fmt.Sprintf(rewrite, "[1 s] Replaying: 1,005 of 20,000")
	assert.Equal(t, line+line+wipe, watch(t, Terminal, working(1300*time.Millisecond)))
}

func TestOutputOnTheSameTerminalIsNotWrittenOver(t *testing.T) {
	shown := watch(t, Terminal, func(ctx context.Context, m *Meter, screen io.Writer) {
		defer Begin(ctx, "Exporting").End()
		out := m.Around(screen, true)
		time.Sleep(1100 * time.Millisecond)
		fmt.Fprint(out, "half a")
		time.Sleep(time.Second)
		fmt.Fprint(out, " row\n")
		time.Sleep(200 * time.Millisecond)
	})
	assert.Equal(t, fmt.Sprintf(rewrite+wipe+"half a row\n"+rewrite+wipe, "[1 s] Exporting", "[2 s] Exporting"), shown)
}

func TestTasksAreShownTogether(t *testing.T) {
	assert.Equal(t, "[2 s] Checking; Uploading bytes: 5\n", watch(t, Lines, func(ctx context.Context, _ *Meter, _ io.Writer) {
		checking, uploading := Begin(ctx, "Checking"), Begin(ctx, "Uploading bytes")
		read, err := io.ReadAll(uploading.Reading(strings.NewReader("hello")))
		require.NoError(t, err)
		assert.Equal(t, "hello", string(read))
		time.Sleep(3 * time.Second)
		checking.End()
		uploading.End()
		time.Sleep(time.Minute)
	}))
}
