package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

func statementCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "statement FILE",
		Short:   "Show what a bank statement holds: camt, MT940, BAI2, CSV, or a zip of them",
		Example: "  sluice statement march.xml\n  sluice statement report.csv --currency EUR --column date=Settled --json",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	options := statementFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A pipe's content and then the printout wait in a file, so that an error prints nothing and length takes no memory.
		spool, err := os.CreateTemp("", "sluice-statement-")
		if err != nil {
			return err
		}
		defer func() { _, _ = spool.Close(), os.Remove(spool.Name()) }()
		source, err := statementSource(args[0], cmd.InOrStdin(), spool)
		if err != nil {
			return err
		}
		printout, err := spool.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		if err := printStatements(cmd.Context(), spool, source, options(), *asJSON); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		_, err = io.Copy(cmd.OutOrStdout(), io.NewSectionReader(spool, printout, 1<<62))
		return err
	}
	return cmd
}

// statementFlags adds the flags that say how to read a file. The function gives them once they are parsed.
func statementFlags(flags *pflag.FlagSet) func() statement.Options {
	var o statement.Options
	flags.StringToStringVar(&o.Columns, "column", nil, "a CSV column's `role=HEADING`, for date, amount, debit, credit, direction, "+
		"currency, reference, account, text, counterparty, status or id")
	flags.StringVar(&o.Currency, "currency", "", "the `code` of the currency, if a CSV file has none")
	flags.StringVar(&o.Account, "account", "", "the bank `account`, if a CSV file has none")
	flags.StringVar(&o.DateOrder, "date-order", "", "the `order` of a CSV file's dates: dmy, mdy or ymd")
	flags.StringVar(&o.Decimal, "decimal", "", "the decimal `mark` of a CSV file's amounts: . or ,")
	flags.StringVar(&o.Encoding, "encoding", "", "the `name` of a CSV, MT940 or BAI2 file's encoding, if not UTF-8, such as windows-1252")
	return func() statement.Options { return o }
}

// statementSource copies a pipe's content to a file, because a statement is read more than once.
func statementSource(path string, in io.Reader, spool *os.File) (statement.Source, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return func() (io.ReadCloser, error) { return os.Open(path) }, nil
		}
		in = file
	}
	size, err := io.Copy(spool, &bounded.File{Content: in, Limit: bounded.StatementBytes})
	return func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(spool, 0, size)), nil }, err
}

func printStatements(ctx context.Context, to io.Writer, source statement.Source, o statement.Options, asJSON bool) error {
	out := bufio.NewWriterSize(to, 64<<10)
	var printer statement.Visitor = &statementTable{out: out}
	encoder := statement.NewJSON(out)
	if asJSON {
		printer = encoder
	}
	task := progress.Begin(ctx, "Reading lines")
	defer task.End()
	if err := statement.Read(source, o, untilCancelled{printer, ctx, task}); err != nil {
		return err
	}
	if asJSON {
		if err := encoder.Close(); err != nil {
			return err
		}
	}
	return out.Flush()
}

// untilCancelled lets Ctrl-C stop a long file, and counts its lines.
type untilCancelled struct {
	statement.Visitor
	ctx  context.Context
	task *progress.Task
}

func (u untilCancelled) Line(s statement.Statement, l statement.Line) error {
	if err := context.Cause(u.ctx); err != nil {
		return err
	}
	u.task.Add(1)
	return u.Visitor.Line(s, l)
}

func (u untilCancelled) Unpacking() error { return context.Cause(u.ctx) }

// statementPageRows is how many rows are held to be aligned together.
const statementPageRows = 1000

type statementTable struct {
	out   io.Writer
	rows  [][]string
	tally statement.Tally
}

func (t *statementTable) begin(s statement.Statement) {
	if t.tally.Lines == 0 {
		table(t.out, []string{"Account", cmp.Or(s.Account, "(not named)"), string(s.Currency), s.ID})
	}
}

func (t *statementTable) Line(s statement.Statement, l statement.Line) error {
	t.begin(s)
	if t.tally.Lines == 0 {
		t.rows = [][]string{{"DATE", "AMOUNT", "REFERENCE", "COUNTERPARTY", "TEXT"}}
	}
	t.tally.Add(s, l)
	if l.Pending {
		l.Text = "(pending) " + l.Text
	}
	t.row(l.Date.Format(time.DateOnly), l.Amount, l.Detail)
	for _, part := range l.Parts {
		t.row("  part", part.Amount, part.Detail)
	}
	return nil
}

func (t *statementTable) row(first string, amount money.Amount, d statement.Detail) {
	if d.Reversal {
		d.Text = "(reversal) " + d.Text
	}
	value := ""
	if amount.Currency != "" {
		value = amount.String()
	}
	t.rows = append(t.rows, []string{first, value, d.Reference, fmt.Sprintf("%.30s", d.Counterparty), fmt.Sprintf("%.60s", d.Text)})
	if len(t.rows) == statementPageRows {
		table(t.out, t.rows...)
		t.rows = nil
	}
}

func (t *statementTable) End(s statement.Statement) error {
	t.begin(s)
	table(t.out, t.rows...)
	summary := fmt.Sprintf("Lines: %d.", t.tally.Lines)
	if addsUp, known := t.tally.AddsUp(s); known {
		verdict := map[bool]string{true: "add up", false: "DO NOT add up"}[addsUp]
		summary += fmt.Sprintf(" From %s to %s, the balances %s.", s.Opening, s.Closing, verdict)
	}
	if s.Discrepancy != "" {
		summary += " The file contradicts itself at " + s.Discrepancy + "."
	}
	*t = statementTable{out: t.out}
	_, err := fmt.Fprintf(t.out, "%s\n\n", summary)
	return err
}
