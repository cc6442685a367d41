package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

func accountsCommand() *cobra.Command {
	var c client
	return c.flags(&cobra.Command{
		Use:   "accounts [ID]",
		Short: "List balances, or one account's latest entries",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error {
			ctx = c.as(ctx, process.Auditor)
			if len(args) == 1 {
				res, err := c.ListEntries(ctx, &pb.ListEntriesRequest{Org: c.org, Id: args[0]})
				if err != nil {
					return err
				}
				return c.print(res, func() { renderEntries(c.out, res.GetEntries()) })
			}
			all, err := export.All(ctx, (*pb.ListAccountsResponse).GetAccounts, func(ctx context.Context, token string) (*pb.ListAccountsResponse, error) {
				return c.ListAccounts(ctx, &pb.ListAccountsRequest{Org: c.org, PageSize: export.LargestPage, PageToken: token})
			})
			if err != nil {
				return err
			}
			return c.print(&pb.ListAccountsResponse{Accounts: all}, func() { renderAccounts(c.out, all) })
		}),
	})
}

func (c *client) currencyOf(ctx context.Context, account string) (string, error) {
	res, err := c.GetAccount(c.as(ctx, process.Auditor), &pb.GetAccountRequest{Org: c.org, Id: account})
	if status.Code(err) == codes.NotFound {
		err = fmt.Errorf("--account: org %s has no account %q", c.org, account)
	}
	return res.GetAccount().GetCurrency(), err
}
