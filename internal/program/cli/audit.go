package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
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
