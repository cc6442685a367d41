package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
	"github.com/sluice-gateway/sluice/internal/program/stack"
)

// client is what the client commands share: where the server is, who is calling, and how to print.
type client struct {
	pb.WorkflowServiceClient
	pb.AccountServiceClient
	pb.WebhookServiceClient
	pb.WatcherServiceClient
	pb.ReconciliationServiceClient
	pb.ClearanceServiceClient
	pb.BatchServiceClient
	pb.LimitServiceClient
	pb.FileServiceClient
	pb.AuditServiceClient

	dir              stack.Dir
	addr, token, org string
	json             bool
	ca               string
	plaintext        bool
	orgFromToken     bool
	out              io.Writer
	// doing is what a slow command shows.
	doing *progress.Task
	// sandbox signs a token for whichever role a command needs. It is empty anywhere else.
	sandbox auth.Secret
	subject string
}

// flags gives cmd, and the commands below it, the flags of a client.
func (c *client) flags(cmd *cobra.Command) *cobra.Command {
	dataDirFlag(cmd, &c.dir)
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.addr, "addr", "", "the server's gRPC `address` (or SLUICE_ADDR), if not that of sluice up")
	flags.StringVar(&c.ca, "ca", "", "a PEM `file` of the authority behind the server's certificate (or SLUICE_CA)")
	flags.BoolVar(&c.plaintext, "plaintext", false, "use no TLS, though the server is not on loopback")
	flags.StringVar(&c.token, "token", "", "a bearer token (or SLUICE_TOKEN); a sandbox needs none")
	flags.StringVar(&c.org, "org", "", "the org (or SLUICE_ORG), if not the token's own")
	flags.StringVar(&c.subject, "as", "", "in a sandbox, the `subject` to act as, where two people are needed")
	flags.BoolVar(&c.json, "json", false, "print the API's answer as JSON")
	return cmd
}

// run connects before it runs a command.
func (c *client) run(command func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c.out = cmd.OutOrStdout()
		if err := c.locate(); err != nil {
			return err
		}
		conn, err := c.dial()
		if err != nil {
			return err
		}
		defer conn.Close()
		c.WorkflowServiceClient, c.AccountServiceClient = pb.NewWorkflowServiceClient(conn), pb.NewAccountServiceClient(conn)
		c.ClearanceServiceClient, c.ReconciliationServiceClient = pb.NewClearanceServiceClient(conn), pb.NewReconciliationServiceClient(conn)
		c.LimitServiceClient = pb.NewLimitServiceClient(conn)
		c.BatchServiceClient, c.FileServiceClient = pb.NewBatchServiceClient(conn), pb.NewFileServiceClient(conn)
		c.WatcherServiceClient, c.WebhookServiceClient = pb.NewWatcherServiceClient(conn), pb.NewWebhookServiceClient(conn)
		c.AuditServiceClient = pb.NewAuditServiceClient(conn)

		c.doing = progress.Begin(cmd.Context(), "Waiting for the server")
		defer c.doing.End()
		err = command(cmd.Context(), args)
		switch s := status.Convert(err); {
		case s.Code() == codes.Unavailable && len(s.Details()) == 0:
			return fmt.Errorf("no server answers at %s (one with TLS on loopback needs --ca): %s", c.addr, s.Message())
		case s.Code() == codes.NotFound && s.Message() == "not found" && len(args) > 0 && strings.Contains(cmd.Use, "ID"):
			// The server has not said what is missing, so it is what the command is about.
			return fmt.Errorf("%s is not found in org %s", args[0], c.org)
		}
		return err
	}
}

func (c *client) dial() (*grpc.ClientConn, error) {
	security, err := c.security()
	if err != nil {
		return nil, err
	}
	return grpc.NewClient(c.addr, grpc.WithTransportCredentials(security))
}

// security is TLS everywhere but on loopback, where it must be asked for.
func (c *client) security() (credentials.TransportCredentials, error) {
	host, _, _ := net.SplitHostPort(c.addr)
	switch ca := cmp.Or(c.ca, os.Getenv("SLUICE_CA")); {
	case ca != "":
		return credentials.NewClientTLSFromFile(ca, "")
	case c.plaintext || config.IsLoopback(host):
		return insecure.NewCredentials(), nil
	default:
		return credentials.NewTLS(nil), nil
	}
}

func (c *client) locate() error {
	c.addr, c.token = cmp.Or(c.addr, os.Getenv("SLUICE_ADDR")), cmp.Or(c.token, os.Getenv("SLUICE_TOKEN"))
	if c.addr == "" {
		runtime, err := c.dir.Runtime()
		if err != nil {
			return err
		}
		c.addr = runtime.GRPCAddr
		if c.token == "" && runtime.SandboxURL != "" {
			resolved, err := c.dir.Config()
			if err != nil {
				return err
			}
			c.sandbox = auth.Secret(resolved.Auth.Secret)
		}
	}
	if c.token == "" && c.sandbox == "" {
		return errors.New("give --token or SLUICE_TOKEN: only a sandbox needs none")
	}
	c.org = cmp.Or(c.org, os.Getenv("SLUICE_ORG"))
	c.orgFromToken = c.org == ""
	c.org = cmp.Or(c.org, string(auth.ClaimedOrg(c.token)), string(stack.DemoOrg))
	if err := process.CheckName(c.org); err != nil {
		return fmt.Errorf("--org %w", err)
	}
	if c.subject != "" && c.sandbox == "" {
		return errors.New("--as is for a sandbox: elsewhere the token says who acts")
	}
	return nil
}

// as returns a context that carries the user's token or, in a sandbox, that of a demo user with the role.
func (c *client) as(ctx context.Context, role process.Role) context.Context {
	token := c.token
	if token == "" {
		demo := process.DemoCaller(cmp.Or(c.subject, "demo-"+string(role)), process.Org(c.org), role)
		// A malformed org or subject gives no token, and the server says so.
		token, _ = c.sandbox.Mint(demo, time.Hour)
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}

// print writes an answer as one line of JSON if that was asked for, and else as text.
func (c *client) print(answer proto.Message, text func()) error {
	if !c.json {
		text()
		return nil
	}
	line, err := protojson.MarshalOptions{EmitDefaultValues: true, Resolver: protoform.Types}.Marshal(answer)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.out, "%s\n", line)
	return err
}
