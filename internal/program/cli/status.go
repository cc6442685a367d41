package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func statusCommand() *cobra.Command {
	var c client
	var watch bool
	cmd := c.flags(&cobra.Command{
		Use:     "status ID",
		Short:   "Show where a process is, and its timeline",
		Example: "  sluice status inv-1042 --watch",
		Args:    exactly("ID"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			if watch {
				return c.follow(ctx, args[0])
			}
			s, err := c.status(ctx, args[0], nil, 0)
			if err != nil {
				return err
			}
			return c.show(ctx, s)
		}),
	})
	cmd.Flags().BoolVar(&watch, "watch", false, "follow the process until it ends; with --json, a line for each change")
	return cmd
}

// status reads a process: at once, or when it has changed since last.
func (c *client) status(ctx context.Context, id string, last *pb.Status, timeout time.Duration) (*pb.Status, error) {
	req := &pb.GetStatusRequest{Org: c.org, Id: id}
	if last != nil {
		req.AfterVersion, req.Timeout = new(last.GetVersion()), durationpb.New(timeout)
	}
	res, err := c.GetStatus(c.as(ctx, process.Auditor), req)
	return res.GetStatus(), err
}

// atRest reads a process, giving one that is running a few seconds to reach a wait or its end.
func (c *client) atRest(ctx context.Context, id string) (*pb.Status, error) {
	s, err := c.status(ctx, id, nil, 0)
	for giveUp := time.Now().Add(3 * time.Second); err == nil && s.GetState() == pb.State_STATE_RUNNING && time.Now().Before(giveUp); {
		s, err = c.status(ctx, id, s, time.Second)
	}
	return s, err
}

// follow prints a line for each change, and the whole status at the end. It outlasts a restart of the server.
func (c *client) follow(ctx context.Context, id string) error {
	c.doing.End()
	var last *pb.Status
	for !process.Ended(last) {
		s, err := c.status(ctx, id, last, 10*time.Second)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Ctrl-C is how a watch is left
		case status.Code(err) == codes.Unavailable && last != nil:
			time.Sleep(time.Second)
			continue
		case err != nil:
			return err
		}
		switch {
		case process.Ended(s) || s.GetWait() != nil && (last == nil || process.TraitsOf(s).HasItems && awaitsApproval(s) && !awaitsApproval(last)):
			err = c.show(ctx, s)
		case s.GetVersion() != last.GetVersion() || stateText(s) != stateText(last):
			err = c.print(&pb.GetStatusResponse{Status: s}, func() {
				if progressText(s) != progressText(last) {
					fmt.Fprintf(c.out, "%s  %s\n", time.Now().Format(time.TimeOnly), progressText(s))
				}
			})
		}
		if err != nil {
			return err
		}
		last = s
	}
	return nil
}

func awaitsApproval(s *pb.Status) bool { return s.GetWait().GetKind() == pb.Wait_WAIT_APPROVAL }

func progressText(s *pb.Status) string {
	return display.Joined(": ", stateText(s), display.Progress(s.GetBatch()))
}
