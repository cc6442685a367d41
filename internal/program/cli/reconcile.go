package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func reconcileCommand() *cobra.Command {
	var c client
	var id string
	var ours, notOurs []string
	cmd := c.flags(&cobra.Command{
		Use:     "reconcile FILE",
		Short:   "Check the ledger against a bank's statement",
		Example: "  sluice sandbox statement > statement.xml && sluice reconcile statement.xml",
		Args:    exactly("FILE"),
	})
	options := statementFlags(cmd.Flags())
	cmd.Flags().StringVar(&id, "id", "", "the reconciliation's id (default from the time and the file)")
	cmd.Flags().StringArrayVar(&ours, "ours", nil, "a bank `account` in the file that is the platform's, to be remembered")
	cmd.Flags().StringArrayVar(&notOurs, "not-ours", nil, "a bank `account` that is not the platform's, to be forgotten")
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		c.org = string(process.Platform)
		o := options()
		if err := o.Check(); err != nil {
			return err
		}
		file, err := c.upload(ctx, args[0])
		if err != nil {
			return err
		}
		id = cmp.Or(id, fmt.Sprintf("rec-%s-%.6s", time.Now().Format("20060102-150405.000"), file))
		if _, err := c.Start(c.as(ctx, process.Operator), &pb.StartRequest{Org: c.org, Id: id, Process: &pb.StartRequest_Reconciliation{
			Reconciliation: &pb.Reconciliation{File: file, Name: filepath.Base(args[0]), Options: o.Proto(), OwnAccounts: ours, OtherAccounts: notOurs},
		}}); err != nil {
			return err
		}
		return c.awaitReport(ctx, id)
	})
	return cmd
}
