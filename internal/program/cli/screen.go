package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
)

func screenCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:     "screen [FILE]",
		Short:   "Screen names, one a line, against sanctions lists",
		Example: "  echo 'Banco Nacional de Cuba' | sluice screen --sanctions-dir ofac",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			task := progress.Begin(cmd.Context(), "Reading the lists")
			defer task.End()
			list, err := screening.OpenList(dir)
			if err != nil {
				return err
			}
			in := cmd.InOrStdin()
			if len(args) == 1 && args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				in = file
			}
			// Whoever types names sets the pace and sees each answer.
			if task.Turn("Screening names", 0, 0); isTerminal(in) {
				task.End()
			}
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			list.LogFaults(log)
			go list.Watch(cmd.Context(), log)
			// A read from a terminal or a pipe cannot be cancelled, so Ctrl-C must not wait for it.
			done := make(chan error, 1)
			go func() { done <- screenLines(cmd.Context(), list, in, lineCounter{cmd.OutOrStdout(), task}) }()
			select {
			case err := <-done:
				return err
			case <-cmd.Context().Done():
				return context.Cause(cmd.Context())
			}
		},
	}
	cmd.Flags().StringVar(&dir, "sanctions-dir", "", "the `folder` with OFAC's, the UN's, the EU's or the UK's list files")
	require(cmd, "sanctions-dir")
	return cmd
}

// screenedLine has no hits, not even an empty list, when it has an error.
type screenedLine struct {
	Name  string          `json:"name"`
	Hits  []screening.Hit `json:"hits,omitzero"`
	Error string          `json:"error,omitempty"`
}

// screenLines answers every line, blank or bad, so that output line n belongs to input line n.
func screenLines(ctx context.Context, list *screening.List, in io.Reader, out io.Writer) error {
	reader, encoder := bufio.NewReaderSize(in, 64<<10), json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var firstFailure error
	for number := 1; ; number++ {
		name, err := readNameLine(reader)
		if errors.Is(err, io.EOF) {
			return firstFailure
		} else if err != nil {
			return err
		}
		answer := screenedLine{Name: name}
		if answer.Hits, err = screenName(ctx, list, name); err != nil {
			answer.Error = err.Error()
			if firstFailure == nil {
				firstFailure = fmt.Errorf("line %d was not screened: %w", number, err)
			}
		}
		if err := encoder.Encode(answer); err != nil {
			return err
		}
	}
}

func screenName(ctx context.Context, list *screening.List, name string) ([]screening.Hit, error) {
	result, err := list.Screen(ctx, []process.Screenable{{Sort: process.Name, Text: name}})
	switch {
	case err != nil:
		return nil, err
	case !utf8.ValidString(name) || strings.ContainsRune(name, 0):
		return nil, errors.New("the line is not UTF-8 text")
	case strings.ContainsRune(name, '\r'):
		return nil, errors.New("the line has a carriage return inside it: end lines with LF or CRLF")
	}
	return append([]screening.Hit{}, result.Hits...), nil
}

// readNameLine keeps one buffer's worth of a longer line, which is still too long to be a name.
func readNameLine(reader *bufio.Reader) (string, error) {
	start, more, err := reader.ReadLine()
	line := strings.TrimPrefix(string(start), "\ufeff")
	for more && err == nil {
		if _, more, err = reader.ReadLine(); errors.Is(err, io.EOF) {
			return line, nil
		}
	}
	return line, err
}
