package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

func exportCommand() *cobra.Command {
	var c client
	var f filters
	payments := c.flags(&cobra.Command{
		Use:     "payments",
		Short:   "Print one row for each payment, batch items included",
		Example: "  sluice export payments --started-after 2027-01-01 --started-before 2027-02-01 > january.csv",
		Args:    cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			c.countLines()
			req := f.request(&c)
			return export.Payments(c.as(ctx, process.Auditor), c.out, c.WorkflowServiceClient, req)
		}),
	})
	f.add(payments.Flags())
	cmd := &cobra.Command{Use: "export", Short: "Print records as CSV"}
	cmd.AddCommand(payments, exportTrailCommand())
	return cmd
}
