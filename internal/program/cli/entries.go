package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

func entriesCommand() *cobra.Command {
	var c client
	req := &pb.ListEntriesRequest{PageSize: export.LargestPage}
	cmd := c.flags(&cobra.Command{
		Use:     "entries ID",
		Short:   "List an account's entries, newest first",
		Example: "  sluice entries eur --from 2027-01-01 --to 2027-01-31",
		Args:    exactly("ID"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			req.Org, req.Id = c.org, args[0]
			c.countLines()
			// A table for each page, so that a million entries take no more memory than a few.
			return export.Pages(ctx, "", func(ctx context.Context, token string) (*pb.ListEntriesResponse, error) {
				req.PageToken = token
				return c.ListEntries(c.as(ctx, process.Auditor), req)
			}, func(page *pb.ListEntriesResponse) error {
				return c.print(page, func() {
					if len(page.GetEntries()) == 0 {
						fmt.Fprintln(c.out, "Nothing matches.")
						return
					}
					renderEntries(c.out, page.GetEntries())
				})
			})
		}),
	})
	cmd.Flags().StringVar(&req.From, "from", "", "the first `day` in UTC, or a time")
	cmd.Flags().StringVar(&req.To, "to", "", "the last `day` in UTC, or a time")
	return cmd
}

func accountStatementCommand() *cobra.Command {
	var c client
	var asXML bool
	req := &pb.GetStatementRequest{}
	cmd := c.flags(&cobra.Command{
		Use:     "account-statement ID",
		Short:   "Export an account's statement, as CSV or camt.053",
		Example: "  sluice account-statement eur > eur.csv\n  sluice account-statement eur --from 2027-01-01 --to 2027-01-31 --xml > january.xml",
		Args:    exactly("ID"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			if c.json {
				return errors.New("a statement is CSV, or camt.053 with --xml; `sluice entries --json` prints JSON")
			}
			req.Org, req.Id = c.org, args[0]
			format := export.StatementCSV
			if asXML {
				format = export.StatementXML
			}
			c.countLines()
			return export.Statement(c.as(ctx, process.Auditor), c.out, format, c.AccountServiceClient, req)
		}),
	})
	cmd.Flags().StringVar(&req.From, "from", "", "the first `day` in UTC, if not the first of the last day's month")
	cmd.Flags().StringVar(&req.To, "to", "", "the last `day`, if not today")
	cmd.Flags().BoolVar(&asXML, "xml", false, "print a camt.053")
	return cmd
}
