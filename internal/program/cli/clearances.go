package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

func clearancesCommand() *cobra.Command {
	var c client
	var ended bool
	cmd := c.flags(&cobra.Command{
		Use:   "clearances",
		Short: "List the false positives that analysts have cleared for an org",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			all, err := export.All(ctx, (*pb.ListClearancesResponse).GetClearances, func(ctx context.Context, token string) (*pb.ListClearancesResponse, error) {
				return c.ListClearances(c.as(ctx, process.Auditor), &pb.ListClearancesRequest{Org: c.org, All: ended, PageSize: export.LargestPage, PageToken: token})
			})
			if err != nil {
				return err
			}
			return c.print(&pb.ListClearancesResponse{Clearances: all}, func() {
				rows := [][]string{{"ID", "NAME", "HIT", "ACCOUNT", "CLEARED", "BY", "WHY", ""}}
				for _, one := range all {
					rows = append(rows, []string{
						one.GetId(), one.GetName(), one.GetHitId(), one.GetAccount(), localTime(one.GetTime()), one.GetClearedBy(), one.GetComment(), endOf(one),
					})
				}
				table(c.out, rows...)
			})
		}),
	})
	cmd.Flags().BoolVar(&ended, "all", false, "include those that were revoked or have lapsed")
	cmd.AddCommand(&cobra.Command{
		Use:     "revoke ID",
		Short:   "Make the name wait for compliance again",
		Example: "  sluice clearances revoke SL06HDB142BTSB31T0O6696D2FKG-1",
		Args:    exactly("ID"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			res, err := c.RevokeClearance(c.as(ctx, process.Compliance), &pb.RevokeClearanceRequest{Org: c.org, Id: args[0]})
			if err != nil {
				return err
			}
			return c.print(res, func() { fmt.Fprintln(c.out, "Revoked", args[0]) })
		}),
	})
	return cmd
}

func endOf(c *pb.Clearance) string {
	switch {
	case c.GetRevokedAt() != nil:
		return "revoked by " + c.GetRevokedBy() + ", " + localTime(c.GetRevokedAt())
	case c.GetLapsedAt() != nil:
		return "lapsed " + localTime(c.GetLapsedAt())
	default:
		return ""
	}
}
