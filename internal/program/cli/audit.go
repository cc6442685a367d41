package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

func auditCommand() *cobra.Command {
	var c client
	var from, to time.Time
	req := &pb.ListAuditRecordsRequest{}
	cmd := c.flags(&cobra.Command{
		Use:     "audit",
		Short:   "List what people did outside processes, newest first",
		Example: "  sluice audit\n  sluice audit --org - --from 2027-01-01 --to 2027-02-01",
		Args:    cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			req.Org, req.From, req.To = c.listedOrg(), timeIfSet(from), timeIfSet(to)
			res, err := c.ListAuditRecords(c.as(ctx, process.Auditor), req)
			if err != nil {
				return err
			}
			return c.print(res, func() {
				rows := [][]string{{"TIME", "ORG", "ACTOR", "ACTION", "TARGET", "DETAIL"}}
				for _, r := range res.GetRecords() {
					actor := append(process.Person{r.GetActor()}, r.GetThrough()...)
					rows = append(rows, []string{localTime(r.GetTime()), r.GetOrg(), actor.String(), process.Word(r.GetAction()), r.GetTarget(), r.GetDetail()})
				}
				table(c.out, rows...)
				if res.GetNextPageToken() != "" {
					fmt.Fprintf(c.out, "For more, add --page-token %s\n", res.GetNextPageToken())
				}
			})
		}),
	})
	flags, layouts := cmd.Flags(), []string{time.DateOnly, time.RFC3339}
	flags.TimeVar(&from, "from", time.Time{}, layouts, "only from this `time` on: RFC 3339, or a date for its start in UTC")
	flags.TimeVar(&to, "to", time.Time{}, layouts, "only before this `time`")
	flags.Int32Var(&req.PageSize, "limit", 50, "how many, up to 500")
	flags.StringVar(&req.PageToken, "page-token", "", "go on from an earlier list")
	return cmd
}

func timeIfSet(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}

// listedOrg is every org for staff who have named none.
func (c *client) listedOrg() string {
	if c.orgFromToken && process.Org(c.org) == process.Platform {
		return string(process.AllOrgs)
	}
	return c.org
}

func exportTrailCommand() *cobra.Command {
	var c client
	var f filters
	cmd := c.flags(&cobra.Command{
		Use:     "trail [ID]",
		Short:   "Print the history of one process, or of all that pass the filters",
		Example: "  sluice export trail inv-1042\n  sluice export trail --started-after 2027-01-01 > trail.csv",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error {
			c.countLines()
			trail := export.Trail{Processes: c.WorkflowServiceClient, Batches: c.BatchServiceClient}
			switch {
			case len(args) == 0:
				req := f.request(&c)
				return trail.OfList(c.as(ctx, process.Auditor), c.out, req)
			case proto.Size(&f.req) > 0 || f.older != 0 || f.newer != 0:
				return errors.New("give an ID or filters, not both")
			default:
				return trail.OfOne(c.as(ctx, process.Auditor), c.out, c.org, args[0])
			}
		}),
	})
	cmd.Flags().Var(enum(&f.req.Kind), "kind", "one of "+enum(&f.req.Kind).words())
	cmd.Flags().BoolVar(&f.req.WithItems, "with-items", false, "the items of batches too, as in any search")
	f.add(cmd.Flags())
	return cmd
}
