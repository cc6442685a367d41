package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/platform/progress"
)

const startingLabel = "Starting, and migrating the database if this release is new to it"

func runShowingProgress(ctx context.Context, root *cobra.Command) error {
	style := progress.Lines
	switch asked := os.Getenv("SLUICE_PROGRESS"); {
	case asked == "off":
		style = progress.Silent
	case asked == "timed":
		style = progress.Timed
	case asked != "":
		return fmt.Errorf("SLUICE_PROGRESS is off or timed, not %q", asked)
	case isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb":
		style = progress.Terminal
	}
	ctx, meter := progress.Show(ctx, os.Stderr, style)
	root.SetOut(meter.Around(os.Stdout, isTerminal(os.Stdout)))
	return root.ExecuteContext(ctx)
}

func isTerminal(stream io.Reader) bool {
	file, ok := stream.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

// countLines is for a command whose output has no bound.
func (c *client) countLines() {
	c.doing.Turn("Writing lines", 0, 0)
	c.out = lineCounter{c.out, c.doing}
}

type lineCounter struct {
	to   io.Writer
	task *progress.Task
}

func (l lineCounter) Write(p []byte) (int, error) {
	l.task.Add(bytes.Count(p, []byte{'\n'}))
	return l.to.Write(p)
}
