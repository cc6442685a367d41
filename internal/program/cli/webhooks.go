package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func webhooksCommand() *cobra.Command {
	var c client
	// Each command makes one call, and turns its answer into rows.
	command := func(use, short string, call func(context.Context, []string) (proto.Message, [][]string, error)) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Example: "  sluice webhooks " + use, Args: exactly(strings.Fields(use)[1:]...),
			RunE: c.run(func(ctx context.Context, args []string) error {
				res, rows, err := call(c.as(ctx, process.Maker), args)
				if err != nil {
					return err
				}
				return c.print(res, func() { table(c.out, rows...) })
			}),
		}
	}
	cmd := c.flags(&cobra.Command{Use: "webhooks", Short: "Manage the endpoints that are told of an org's events"})
	cmd.AddCommand(
		command("add ID URL", "Register an endpoint, and print its secret", func(ctx context.Context, args []string) (proto.Message, [][]string, error) {
			res, err := c.CreateEndpoint(ctx, &pb.CreateEndpointRequest{Org: c.org, Id: args[0], Url: args[1]})
			return res, [][]string{{res.GetSecret()}}, err
		}),
		command("rotate ID", "Print a new secret", func(ctx context.Context, args []string) (proto.Message, [][]string, error) {
			res, err := c.RotateSecret(ctx, &pb.RotateSecretRequest{Org: c.org, Id: args[0]})
			return res, [][]string{{res.GetSecret()}}, err
		}),
		command("remove ID", "Remove an endpoint", func(ctx context.Context, args []string) (proto.Message, [][]string, error) {
			res, err := c.DeleteEndpoint(ctx, &pb.DeleteEndpointRequest{Org: c.org, Id: args[0]})
			return res, [][]string{{"Removed"}}, err
		}),
		command("list", "List the endpoints", c.listEndpoints),
		command("log ID", "Show an endpoint's latest deliveries", c.listDeliveries),
		command("resend ID NUMBER", "Send an event again", c.resend),
	)
	return cmd
}

func (c *client) listEndpoints(ctx context.Context, _ []string) (proto.Message, [][]string, error) {
	res, err := c.ListEndpoints(ctx, &pb.ListEndpointsRequest{Org: c.org})
	rows := [][]string{{"ID", "URL", "ADDED BY"}}
	for _, e := range res.GetEndpoints() {
		rows = append(rows, []string{e.GetId(), e.GetUrl(), e.GetCreatedBy()})
	}
	return res, rows, err
}

func (c *client) listDeliveries(ctx context.Context, args []string) (proto.Message, [][]string, error) {
	res, err := c.ListDeliveries(ctx, &pb.ListDeliveriesRequest{Org: c.org, Id: args[0]})
	rows := [][]string{{"NUMBER", "EVENT", "STATE", "ATTEMPTS", "LAST RESULT"}}
	for _, d := range res.GetDeliveries() {
		rows = append(rows, []string{fmt.Sprint(d.GetEventNumber()), d.GetEventId(), process.Word(d.GetState()), fmt.Sprint(d.GetAttempts()), d.GetLastResult()})
	}
	return res, rows, err
}

func (c *client) resend(ctx context.Context, args []string) (proto.Message, [][]string, error) {
	number, err := strconv.ParseInt(args[1], 10, 64)
	if err != nil {
		return nil, nil, fmt.Errorf("%q is not an event's number", args[1])
	}
	res, err := c.Resend(ctx, &pb.ResendRequest{Org: c.org, Id: args[0], EventNumber: number})
	return res, [][]string{{"It will be sent again"}}, err
}
