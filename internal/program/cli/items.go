package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func itemsCommand() *cobra.Command {
	var c client
	var asCSV bool
	req := &pb.ListItemsRequest{}
	cmd := c.flags(&cobra.Command{
		Use:     "items ID",
		Short:   "List a batch's rows, or export them",
		Example: "  sluice items payroll-01 --state rejected\n  sluice items payroll-01 --csv > items.csv",
		Args:    exactly("ID"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			req.Org, req.Id = c.org, args[0]
			if asCSV {
				c.countLines()
				return export.Items(c.as(ctx, process.Auditor), c.out, c.BatchServiceClient, req)
			}
			s, err := c.status(ctx, args[0], nil, 0)
			if err != nil {
				return err
			}
			return c.printItems(ctx, s, req)
		}),
	})
	cmd.Flags().Var(enum(&req.State), "state", "one of "+enum(&req.State).words())
	cmd.Flags().BoolVar(&req.Flagged, "flagged", false, "only rows that repeat, or have new bank details")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV")
	return cmd
}

// printItems prints a table for each page, so that a million rows take no more memory than a few.
func (c *client) printItems(ctx context.Context, s *pb.Status, req *pb.ListItemsRequest) error {
	c.countLines()
	return export.EachPage(c.as(ctx, process.Auditor), c, req, func(page *pb.ListItemsResponse) error {
		return c.print(page, func() {
			if len(page.GetItems()) == 0 {
				fmt.Fprintln(c.out, "Nothing matches.")
				return
			}
			rows := [][]string{{"ROW", "ID", "NAME", "ACCOUNT", "AMOUNT", "STATE", "NOTE"}}
			for _, item := range page.GetItems() {
				rows = append(rows, append(itemCells(item), display.ItemState(s.GetBatch(), item.GetState()), display.ItemNote(item)))
			}
			table(c.out, rows...)
		})
	})
}

func itemCells(item *pb.Item) []string {
	to := item.GetBeneficiary()
	return []string{strconv.Itoa(int(item.GetRow())), item.GetId(), to.GetName(), display.BankDetails(to), display.Amount(item.GetAmount())}
}

// renderReview prints the rows that an approver should look at.
func renderReview(out io.Writer, s *pb.Status) {
	list := func(heading string, items []*pb.Item) {
		if len(items) == 0 {
			return
		}
		rows := [][]string{{"ROW", "ID", "NAME", "ACCOUNT", "AMOUNT", "NOTE"}}
		for _, item := range items {
			rows = append(rows, append(itemCells(item), display.ItemNote(item)))
		}
		fmt.Fprintf(out, "\n%s\n", heading)
		table(out, rows...)
	}
	if b := s.GetBatch(); s.GetCancellable() {
		list("The largest rows:", b.GetLargest())
		list("Rows with a warning (`sluice items "+s.GetId()+" --flagged` has all):", b.GetFlagged())
	}
}

// show prints a status, and the bad rows of an invalid batch.
func (c *client) show(ctx context.Context, s *pb.Status) error {
	if err := c.print(&pb.GetStatusResponse{Status: s}, func() { renderStatus(c.out, s) }); err != nil || c.json || s.GetBatch().GetBadRows() == 0 {
		return err
	}
	fmt.Fprintln(c.out, "\nThe bad rows:")
	return c.printItems(ctx, s, &pb.ListItemsRequest{Org: c.org, Id: s.GetReference(), State: pb.State_STATE_REJECTED})
}

// awaitVerdictOnRows stays until a batch's file has been read, so that a bad one does not pass for started.
func (c *client) awaitVerdictOnRows(ctx context.Context, s *pb.Status) (err error) {
	for !process.Ended(s) && s.GetState() == pb.State_STATE_RUNNING && s.GetBatch().GetPhase() <= pb.Phase_PHASE_READING {
		if s.GetStale() {
			fmt.Fprintln(c.out, "No worker answers, so its rows have not been checked yet.")
			return nil
		}
		c.doing.Turn("Checking the rows", 0, 0)
		if s, err = c.status(ctx, s.GetReference(), s, time.Second); err != nil {
			return err
		}
	}
	if s.GetBatch().GetProblem() != "" {
		return c.show(ctx, s)
	}
	fmt.Fprintln(c.out, display.Summary(s))
	return nil
}

func dropCommand() *cobra.Command {
	var c client
	var comment string
	cmd := c.flags(&cobra.Command{
		Use:     "drop ID ROW",
		Short:   "Take a row out of a batch, before it is sent",
		Long:    "Take a row out of a batch, before it is sent. ROW is the row's id, as `sluice items` shows it.",
		Example: "  sluice drop payroll-01 row-7",
		Args:    exactly("ID", "ROW"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			s, err := c.status(ctx, args[0], nil, 0)
			if err != nil {
				return err
			}
			res, err := c.Decide(c.as(ctx, process.Maker), &pb.DecideRequest{
				Org: c.org, Id: process.DerivedID(s.GetId(), args[1]), DecisionId: "cli-" + rand.Text(), Verdict: process.Cancel, Comment: comment,
			})
			if status.Code(err) == codes.NotFound {
				return fmt.Errorf("%s has no row with the id %q that can be dropped: see `sluice items %[1]s`", s.GetId(), args[1])
			} else if err != nil {
				return err
			}
			return c.print(res, func() {
				item := res.GetStatus()
				fmt.Fprintf(c.out, "%s: %s, %s, is %s\n", outcomeText[res.GetOutcome()], args[1], display.Summary(item), stateText(item))
			})
		}),
	})
	cmd.Flags().StringVar(&comment, "comment", "", "why")
	return cmd
}
