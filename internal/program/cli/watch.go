package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func watchCommand() *cobra.Command {
	var c client
	var id string
	cmd := c.flags(&cobra.Command{
		Use:     "watch [INSTRUCTION]",
		Short:   "Have the watcher look at the platform once",
		Example: `  sluice watch "Pay attention to the bank's errors"`,
		RunE: c.run(func(ctx context.Context, args []string) error {
			c.org, id = string(process.Platform), cmp.Or(id, "watch-"+time.Now().Format("20060102-150405.000"))
			res, err := c.Start(c.as(ctx, process.Operator), &pb.StartRequest{
				Org: c.org, Id: id, Process: &pb.StartRequest_Watcher{Watcher: &pb.Watcher{Instruction: strings.Join(args, " ")}},
			})
			s := res.GetStatus()
			for err == nil && s.GetState() == pb.State_STATE_RUNNING {
				c.doing.Turn("The watcher is "+stateText(s), 0, 0)
				s, err = c.status(ctx, id, s, 10*time.Second)
			}
			if err != nil {
				return err
			}
			return c.print(&pb.GetStatusResponse{Status: s}, func() {
				about := describe(s)
				table(c.out, append([][]string{{id, about.summary}, {"State", stateText(s)}}, about.rows...)...)
				fmt.Fprintf(c.out, "\nTo read how it got there: sluice transcript %s\n", id)
				if s.GetWait() != nil {
					fmt.Fprintf(c.out, "To post the alert:        sluice decide %s approve --org platform\n", id)
				}
			})
		}),
	})
	cmd.Flags().StringVar(&id, "id", "", "the run's id (default from the time)")
	return cmd
}

func transcriptCommand() *cobra.Command {
	var c client
	return c.flags(&cobra.Command{
		Use:     "transcript ID",
		Short:   "Show a watcher run's messages and tool calls",
		Example: "  sluice transcript w1",
		Args:    exactly("ID"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			c.org = string(process.Platform)
			res, err := c.GetTranscript(c.as(ctx, process.Auditor), &pb.GetTranscriptRequest{Org: c.org, Id: args[0]})
			if err != nil {
				return err
			}
			return c.print(res, func() {
				var rows [][]string
				for _, m := range res.GetMessages() {
					if m.GetText() != "" {
						rows = append(rows, []string{fmt.Sprint(m.GetStep()), process.Word(m.GetSpeaker()), m.GetText()})
					}
					for _, call := range m.GetCalls() {
						rows = append(rows, []string{fmt.Sprint(m.GetStep()), "calls", call.GetTool() + " " + call.GetArguments()})
					}
				}
				table(c.out, rows...)
			})
		}),
	})
}
