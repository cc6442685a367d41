package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/reconciliations"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

func reportCommand() *cobra.Command {
	var c client
	var asCSV, breaksOnly bool
	cmd := c.flags(&cobra.Command{
		Use:     "report ID",
		Short:   "Show a reconciliation's report, or export it",
		Example: "  sluice report rec-1 --csv > report.csv",
		Args:    exactly("ID"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			c.org = string(process.Platform)
			if !asCSV {
				return c.awaitReport(ctx, args[0])
			}
			// A report that is still being made, or was cut short, must not pass for a whole one.
			if s, err := c.settledReport(ctx, args[0]); err != nil || reportFault(s) != nil {
				return cmp.Or(err, reportFault(s))
			}
			c.countLines()
			return export.Report(c.as(ctx, process.Auditor), c.out, c, &pb.ListReportLinesRequest{Org: c.org, Id: args[0], BreaksOnly: breaksOnly})
		}),
	})
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print every line as CSV")
	cmd.Flags().BoolVar(&breaksOnly, "breaks-only", false, "with --csv, leave out what matched")
	return cmd
}

// settledReport waits until a reconciliation has stopped running.
func (c *client) settledReport(ctx context.Context, id string) (s *pb.Status, err error) {
	for s == nil || s.GetState() == pb.State_STATE_RUNNING {
		if s, err = c.status(ctx, id, s, 5*time.Second); err != nil {
			return nil, err
		}
		switch r := s.GetReconciliation(); {
		case r == nil:
			return nil, fmt.Errorf("%s is a %s, and only a reconciliation has a report", id, process.TraitsOf(s).Word)
		case s.GetState() != pb.State_STATE_RUNNING:
		case s.GetStale() || process.Current(s).GetLastError() != "":
			c.doing.Turn(process.Tidy(id+" is "+stateText(s), 200), 0, 0)
		case r.GetLines() == 0:
			c.doing.Turn("Reading the statement", 0, 0)
		default:
			c.doing.Turn("Checking lines", r.GetChecked(), r.GetLines())
		}
	}
	return s, nil
}

func (c *client) awaitReport(ctx context.Context, id string) error {
	s, err := c.settledReport(ctx, id)
	if err != nil {
		return err
	}
	fault := reportFault(s)
	if fault != nil && !c.json {
		return fault
	}
	return cmp.Or(c.print(&pb.GetStatusResponse{Status: s}, func() { renderReport(c.out, s) }), fault)
}

// reportFault says why a reconciliation that has stopped running has no report to rely on.
func reportFault(s *pb.Status) error {
	switch r := s.GetReconciliation(); {
	case r.GetProblem() != "":
		return errors.New(cmp.Or(r.GetName(), s.GetId()) + ": " + r.GetProblem())
	case s.GetState() != pb.State_STATE_WAITING && s.GetState() != pb.State_STATE_COMPLETED:
		return fmt.Errorf("%[1]s is %s, so its report may not be whole: see `sluice status %[1]s --org platform`", s.GetId(), stateText(s))
	}
	return nil
}

func renderReport(out io.Writer, s *pb.Status) {
	about, tally := describe(s), s.GetReconciliation().GetTally()
	table(out, append([][]string{{s.GetId(), about.summary}}, about.rows...)...)
	switch {
	case tally.GetOpenBreaks() > 0:
		renderBreaks(out, s)
	case len(tally.GetOpenIn()) > 0:
		fmt.Fprintf(out, "\nThis reconciliation leaves nothing more to resolve, but others had open breaks when it ended (%d in all):\n", tally.GetOpenElsewhere())
		for _, id := range tally.GetOpenIn() {
			fmt.Fprintln(out, "  sluice report", id)
		}
	default:
		fmt.Fprintln(out, "\nNo break is open in this reconciliation.")
	}
}

func renderBreaks(out io.Writer, s *pb.Status) {
	tally := s.GetReconciliation().GetTally()
	rows := [][]string{{"BREAK", "RESULT", "DATE", "BANK", "LEDGER", "REFERENCE", "CUSTOMER", "PAYMENT", "WHERE", "WHY"}}
	for _, l := range tally.GetBreaks() {
		rows = append(rows, []string{
			strconv.FormatInt(l.GetNumber(), 10), process.Word(l.GetResult()), l.GetDate(), amountText(l.GetBankAmount()), amountText(l.GetLedgerAmount()),
			l.GetReference(), reconciliations.Whose(l), l.GetPayment(), reconciliations.Where(l), cmp.Or(l.GetWhy(), l.GetText()),
		})
	}
	fmt.Fprintln(out)
	table(out, rows...)
	fmt.Fprintf(out, "\n%d of %d open breaks are shown. To export the report, and to resolve a break (or all, without --breaks):\n",
		len(tally.GetBreaks()), tally.GetOpenBreaks())
	fmt.Fprintf(out, "  sluice report %[1]s --csv\n  sluice decide %[1]s approve --org platform --wait-id %s --breaks %d --comment \"...\"\n",
		s.GetId(), s.GetWait().GetId(), tally.GetBreaks()[0].GetNumber())
}
