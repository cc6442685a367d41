package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/limits"
	"github.com/sluice-gateway/sluice/internal/process"
)

func limitsCommand() *cobra.Command {
	var c client
	return c.flags(&cobra.Command{
		Use:   "limits",
		Short: "Show an org's limits, and where each comes from",
		Long:  "Show an org's limits, and where each comes from. `sluice start limits` changes them.",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			res, err := c.ListLimits(c.as(ctx, process.Auditor), &pb.ListLimitsRequest{Org: c.org})
			if err != nil {
				return err
			}
			return c.print(res, func() { renderLimits(c.out, res.GetLimits()) })
		}),
	})
}

func renderLimits(out io.Writer, all []*pb.LimitsInForce) {
	if len(all) == 0 {
		fmt.Fprintln(out, "The org has no account, and no limits of its own.")
		return
	}
	rows := [][]string{{"CURRENCY", "LIMIT", "AMOUNT", "SOURCE", "CHANGE"}}
	for _, one := range all {
		for _, line := range limits.Lines(one) {
			change := ""
			if o := line.Origin; o.GetProcessId() != "" {
				change = fmt.Sprintf("%s, asked by %s, approved by %s, %s", o.GetProcessId(), o.GetAskedBy(), o.GetApprovedBy(), localTime(o.GetChangedAt()))
			}
			rows = append(rows, []string{one.GetCurrency(), line.Label, line.Value, line.Source, change})
		}
	}
	table(out, rows...)
}
