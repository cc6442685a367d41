package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// filters are the flags that a list and an export share.
type filters struct {
	req          pb.ListRequest
	older, newer time.Duration
}

func (f *filters) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.req.Text, "text", "", "words of a name, memo, id, reference or account number")
	flags.StringVar(&f.req.Account, "account", "", "the id of one of the org's accounts")
	flags.StringVar(&f.req.MinAmount, "min-amount", "", "at least this much, such as 12.50")
	flags.StringVar(&f.req.MaxAmount, "max-amount", "", "at most this much")
	flags.StringVar(&f.req.StartedAfter, "started-after", "", "started on this date in UTC or at this time, or later")
	flags.StringVar(&f.req.StartedBefore, "started-before", "", "started before this date or time")
	flags.Var((*pairs)(&f.req.Metadata), "metadata", "has this metadata; give the flag once for each key")
	flags.Var(enum(&f.req.State), "state", "one of "+enum(&f.req.State).words())
	flags.Var(enum(&f.req.Wait), "wait", "one of "+enum(&f.req.Wait).words())
	flags.StringVar(&f.req.Reference, "reference", "", "the reference that a bank knows")
	flags.DurationVar(&f.older, "older-than", 0, "started at least this long ago")
	flags.DurationVar(&f.newer, "newer-than", 0, "started at most this long ago")
}

// request is about every org for staff who name none.
func (f *filters) request(c *client) *pb.ListRequest {
	c.org = c.listedOrg()
	f.req.Org, f.req.OlderThan, f.req.NewerThan = c.org, durationpb.New(f.older), durationpb.New(f.newer)
	return &f.req
}

func listCommand() *cobra.Command {
	var c client
	var f filters
	cmd := c.flags(&cobra.Command{
		Use:     "list",
		Short:   "List or search processes, newest first",
		Example: "  sluice list --wait approval --older-than 1h\n  sluice list --org - --state failed\n  sluice list --text \"müller inv-1042\" --min-amount 100",
		Args:    cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			req := f.request(&c)
			role := process.Auditor
			if req.GetDecidable() {
				role = process.Decider(process.Org(c.org), cmp.Or(req.GetWait(), pb.Wait_WAIT_APPROVAL), process.Approve)
			}
			res, err := c.List(c.as(ctx, role), req)
			if err != nil {
				return err
			}
			return c.print(res, func() {
				renderList(c.out, res.GetStatuses(), process.Org(c.org) == process.AllOrgs)
				if res.GetNextPageToken() != "" {
					fmt.Fprintf(c.out, "For more, add --page-token %s\n", res.GetNextPageToken())
				}
			})
		}),
	})
	flags := cmd.Flags()
	flags.Var(enum(&f.req.Kind), "kind", "one of "+enum(&f.req.Kind).words())
	f.add(flags)
	flags.BoolVar(&f.req.WithItems, "with-items", false, "the items of batches too, as in any search")
	flags.BoolVar(&f.req.Decidable, "decidable", false, "only what I may decide")
	flags.Int32Var(&f.req.PageSize, "limit", 50, "how many, up to 500")
	flags.StringVar(&f.req.PageToken, "page-token", "", "go on from an earlier list")
	return cmd
}
