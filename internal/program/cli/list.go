package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func listCommand() *cobra.Command {
	var c client
	var older, newer time.Duration
	req := &pb.ListRequest{}
	cmd := c.flags(&cobra.Command{
		Use:     "list",
		Short:   "List processes, newest first",
		Example: "  sluice list --wait approval --older-than 1h\n  sluice list --org - --state failed",
		Args:    cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			if c.orgFromToken && process.Org(c.org) == process.Platform {
				c.org = string(process.AllOrgs)
			}
			req.Org, req.OlderThan, req.NewerThan = c.org, durationpb.New(older), durationpb.New(newer)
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
	flags.Var(enum(&req.Kind), "kind", "one of "+enum(&req.Kind).words())
	flags.Var(enum(&req.State), "state", "one of "+enum(&req.State).words())
	flags.Var(enum(&req.Wait), "wait", "one of "+enum(&req.Wait).words())
	flags.StringVar(&req.Reference, "reference", "", "the reference that a bank knows")
	flags.DurationVar(&older, "older-than", 0, "started at least this long ago")
	flags.DurationVar(&newer, "newer-than", 0, "started at most this long ago")
	flags.BoolVar(&req.Decidable, "decidable", false, "only what I may decide")
	flags.Int32Var(&req.PageSize, "limit", 50, "how many, up to 500")
	flags.StringVar(&req.PageToken, "page-token", "", "go on from an earlier list")
	return cmd
}
