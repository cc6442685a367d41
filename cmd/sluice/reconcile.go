package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/export"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/statement"
)

func reconcileCommand() *cobra.Command {
	var c client
	var id string
	cmd := c.flags(&cobra.Command{
		Use:     "reconcile FILE",
		Short:   "Check the ledger against a bank's statement",
		Example: "  sluice sandbox statement > statement.xml && sluice reconcile statement.xml",
		Args:    exactly("FILE"),
	})
	options := statementFlags(cmd.Flags())
	cmd.Flags().StringVar(&id, "id", "", "the reconciliation's id (default from the time and the file)")
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		c.org = string(process.Platform)
		file, err := c.upload(ctx, args[0])
		if err != nil {
			return err
		}
		o := options()
		id = cmp.Or(id, fmt.Sprintf("rec-%s-%.6s", time.Now().Format("20060102-150405.000"), file))
		if _, err := c.Start(c.as(ctx, process.Operator), &pb.StartRequest{Org: c.org, Id: id, Process: &pb.StartRequest_Reconciliation{
			Reconciliation: &pb.Reconciliation{File: file, Name: filepath.Base(args[0]), Options: &pb.ReadOptions{
				Columns: o.Columns, Currency: o.Currency, Account: o.Account, DateOrder: o.DateOrder, Decimal: o.Decimal, Encoding: o.Encoding,
			}},
		}}); err != nil {
			return err
		}
		return c.awaitReport(ctx, id, cmd.ErrOrStderr())
	})
	return cmd
}

func (c *client) upload(ctx context.Context, name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > statement.MaxBytes {
		return "", fmt.Errorf("%s is over the limit of %d bytes", name, statement.MaxBytes)
	}
	stream, err := c.UploadStatement(c.as(ctx, process.Operator))
	if err != nil {
		return "", err
	}
	for {
		chunk, err := io.ReadAll(io.LimitReader(file, 256<<10))
		if err != nil {
			return "", err
		}
		// If the server has refused, CloseAndRecv says why.
		if len(chunk) == 0 || stream.Send(&pb.UploadStatementRequest{Chunk: chunk}) != nil {
			res, err := stream.CloseAndRecv()
			return res.GetFile(), err
		}
	}
}

func (c *client) awaitReport(ctx context.Context, id string, progress io.Writer) (err error) {
	var s *pb.Status
	for s == nil || s.GetState() == pb.State_STATE_RUNNING {
		if s, err = c.status(ctx, id, s, 5*time.Second); err != nil {
			return err
		}
		switch r := s.GetReconciliation(); {
		case s.GetState() != pb.State_STATE_RUNNING:
		case s.GetStale() || process.Current(s).GetLastError() != "":
			fmt.Fprintln(progress, id, "is", stateText(s))
		case r.GetLines() == 0:
			fmt.Fprintln(progress, "Reading", r.GetName())
		default:
			fmt.Fprintf(progress, "Checked %d of %d lines\n", r.GetChecked(), r.GetLines())
		}
	}
	if problem := s.GetReconciliation().GetProblem(); problem != "" && !c.json {
		return errors.New(s.GetReconciliation().GetName() + ": " + problem)
	} else if problem != "" {
		defer func() { err = cmp.Or(err, errors.New(problem)) }()
	}
	return c.print(&pb.GetStatusResponse{Status: s}, func() { renderReport(c.out, s) })
}

func renderReport(out io.Writer, s *pb.Status) {
	about, tally := describe(s), s.GetReconciliation().GetTally()
	table(out, append([][]string{{s.GetId(), about.summary}}, about.rows...)...)
	if tally.GetOpenBreaks() == 0 {
		fmt.Fprintln(out, "\nNo break is open in this reconciliation.")
		return
	}
	rows := [][]string{{"BREAK", "RESULT", "DATE", "BANK", "LEDGER", "REFERENCE", "WHERE", "WHY"}}
	for _, l := range tally.GetBreaks() {
		rows = append(rows, []string{
			strconv.FormatInt(l.GetNumber(), 10), process.Word(l.GetResult()), l.GetDate(), amountText(l.GetBankAmount()), amountText(l.GetLedgerAmount()),
			l.GetReference(), l.GetPlace(), cmp.Or(l.GetWhy(), l.GetText()),
		})
	}
	fmt.Fprintln(out)
	table(out, rows...)
	fmt.Fprintf(out, "\n%d of %d open breaks are shown. To export the report, and to resolve a break (or all, without --breaks):\n",
		len(tally.GetBreaks()), tally.GetOpenBreaks())
	fmt.Fprintf(out, "  sluice report %[1]s --csv\n  sluice decide %[1]s approve --org platform --wait-id %s --breaks %d --comment \"...\"\n",
		s.GetId(), s.GetWait().GetId(), tally.GetBreaks()[0].GetNumber())
}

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
				return c.awaitReport(ctx, args[0], os.Stderr)
			}
			return export.Report(c.out, func(token string) (*pb.ListReportLinesResponse, error) {
				return c.ListReportLines(c.as(ctx, process.Auditor),
					&pb.ListReportLinesRequest{Org: c.org, Id: args[0], BreaksOnly: breaksOnly, PageSize: 500, PageToken: token})
			})
		}),
	})
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print every line as CSV")
	cmd.Flags().BoolVar(&breaksOnly, "breaks-only", false, "with --csv, leave out what matched")
	return cmd
}
