package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func decideCommand() *cobra.Command {
	var c client
	var correction func() *pb.Correction
	req := &pb.DecideRequest{}
	cmd := c.flags(&cobra.Command{
		Use:   "decide ID VERDICT",
		Short: "Decide a wait, or cancel a process",
		Long:  "Decide a wait, or cancel a process. VERDICT is one of " + enum(&req.Verdict).words() + ".",
		Example: `  sluice decide inv-1042 approve
  sluice decide inv-1042 reject --wait-id 3 --comment "The bank has no such transfer"`,
		Args: exactly("ID", "VERDICT"),
		RunE: c.run(func(ctx context.Context, args []string) error {
			req.Org, req.Id, req.DecisionId = c.org, args[0], cmp.Or(req.GetDecisionId(), "cli-"+rand.Text())
			req.Correction = correction()
			if err := enum(&req.Verdict).Set(args[1]); err != nil {
				return fmt.Errorf("the verdict %w", err)
			}
			if req.GetWait() == pb.Wait_WAIT_UNSPECIFIED && !process.Unasked(req.GetVerdict()) {
				if err := c.findWait(ctx, req); err != nil {
					return err
				}
			}
			res, err := c.Decide(c.as(ctx, c.decider(ctx, req)), req)
			if err != nil {
				return err
			}
			return c.print(res, func() {
				fmt.Fprintf(c.out, "%s: %s is %s\n", outcomeText[res.GetOutcome()], req.GetId(), stateText(res.GetStatus()))
			})
		}),
	})
	flags := cmd.Flags()
	flags.Var(enum(&req.Wait), "wait", "one of "+enum(&req.Wait).words()+" (default the open one)")
	flags.StringVar(&req.WaitId, "wait-id", "", "the open wait's id, as status shows it; required for settlement and resolution")
	flags.StringVar(&req.Comment, "comment", "", "why; also the text of a note or an answer")
	flags.StringVar(&req.Question, "question", "", "what to ask an applicant")
	flags.StringVar(&req.Account, "account", "", "the ORG/ACCOUNT to direct a pay-in to")
	flags.Int64SliceVar(&req.Breaks, "breaks", nil, "the numbers of the breaks that the comment resolves (default all that are open)")
	correction = correctionFlags(flags)
	flags.BoolVar(&req.Once, "once", false, "clear the hits for this process alone, and do not remember them")
	flags.StringSliceVar(&req.Clears, "clears", nil, "the ids of the hits that a compliance approval clears")
	flags.StringVar(&req.DecisionId, "decision-id", "", "an idempotency key, to make the command safe to repeat (default a new one)")
	return cmd
}

var outcomeText = map[pb.Outcome]string{
	process.Applied:           "Applied",
	process.Held:              "Held until its wait opens",
	process.Pending:           "Kept until a worker judges it",
	pb.Outcome_OUTCOME_UNUSED: "Not needed",
}

// decider is the role in which a sandbox's user sends a decision. Elsewhere the token says.
func (c *client) decider(ctx context.Context, req *pb.DecideRequest) process.Role {
	org := process.Org(c.org)
	if c.sandbox != "" {
		// Decide reports whatever is wrong.
		res, err := c.GetStatus(c.as(ctx, process.Auditor), &pb.GetStatusRequest{Org: c.org, Id: req.GetId()})
		operator := process.DemoCaller("", org, process.Operator)
		if err == nil && process.TraitsOf(res.GetStatus()).TwoSided && operator.MaySend(res.GetStatus(), req.GetWait(), req.GetVerdict()) {
			return process.Operator
		}
	}
	return process.Decider(org, req.GetWait(), req.GetVerdict())
}

// findWait fills in the kind of the open wait.
func (c *client) findWait(ctx context.Context, req *pb.DecideRequest) error {
	s, err := c.atRest(ctx, req.GetId())
	if err != nil {
		return err
	}
	for _, earlier := range s.GetDecisions() {
		// A repeated command means the same wait, not the next one.
		if earlier.GetDecisionId() == req.GetDecisionId() {
			req.Wait = earlier.GetWait()
			return nil
		}
	}
	if s.GetWait() == nil {
		return fmt.Errorf("%s is %s, and has no open wait", req.GetId(), stateText(s))
	}
	req.Wait = s.GetWait().GetKind()
	return nil
}

// correctionFlags returns a function that gives the correction, or nil if no flag of it was set.
func correctionFlags(flags *pflag.FlagSet) func() *pb.Correction {
	c := &pb.Correction{Amount: &pb.Money{}}
	unset := proto.CloneOf(c)
	flags.StringVar(&c.From, "from", "", "the ORG/ACCOUNT that a correction takes from")
	flags.StringVar(&c.To, "to", "", "the ORG/ACCOUNT that it gives to")
	flags.StringVar(&c.Amount.Value, "amount", "", "its amount")
	flags.StringVar(&c.Amount.Currency, "currency", "", "its currency")
	return func() *pb.Correction {
		if proto.Equal(c, unset) {
			return nil
		}
		return c
	}
}
