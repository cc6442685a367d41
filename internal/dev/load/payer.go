package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"google.golang.org/grpc"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Payer makes payments as a good client does: it follows them by long polls, and heeds retry hints.
type Payer struct {
	API pb.WorkflowServiceClient
	Org string
	// Payment is what each payment is like. See Vary.
	Payment *pb.Payment
	// As adds the token of someone with the role.
	As func(context.Context, process.Role) context.Context
	// ApprovesAll has it approve what the org's limits stop. Otherwise such a payment is cancelled, and is an error.
	ApprovesAll bool
	// Refusals counts the calls that the server asked to have sent again later, and Stopped what ApprovesAll has approved.
	Refusals, Stopped atomic.Int64
}

// Pay is a Job that takes a payment from Start to completed, and approves it if it asks for that.
func (p *Payer) Pay(ctx context.Context, id string) error {
	s, err := p.Start(ctx, id)
	for err == nil && !process.Ended(s) {
		switch wait := s.GetWait().GetKind(); wait {
		case pb.Wait_WAIT_UNSPECIFIED, pb.Wait_WAIT_SETTLEMENT:
			s, err = p.Next(ctx, s)
		case pb.Wait_WAIT_APPROVAL:
			s, err = p.answer(ctx, s)
		default:
			err = fmt.Errorf("payment %s waits for %s", id, process.Word(wait))
		}
	}
	if err == nil && s.GetState() != pb.State_STATE_COMPLETED {
		err = cmp.Or(PastDailyTotal(s), fmt.Errorf("payment %s ended %s: %s", id, process.Word(s.GetState()), process.Word(s.GetReason())))
	}
	return err
}

// PastDailyTotal is an error if a payment is rejected for that.
func PastDailyTotal(s *pb.Status) error {
	if !s.GetPolicy().GetPastDailyTotal() {
		return nil
	}
	return fmt.Errorf("the limits of %s stop the load: payment %s would pass the dailyTotal of %s", s.GetOrg(), s.GetId(), money.Of(s.GetPolicy().GetDailyTotal()))
}

// answer approves a payment if it may. One that was left to wait would hold money for days, so any other is cancelled.
func (p *Payer) answer(ctx context.Context, s *pb.Status) (*pb.Status, error) {
	if asked := p.Payment.GetRequireApproval(); s.GetPolicy().GetApprovals() == 1 && (asked || p.ApprovesAll) {
		if !asked && len(s.GetDecisions()) == 0 {
			p.Stopped.Add(1)
		}
		return p.Approve(ctx, s.GetId())
	}
	why := "the approval threshold"
	if warnings := s.GetPayment().GetWarnings(); len(warnings) > 0 {
		why = fmt.Sprint(warnings)
	}
	_, err := call(p.As(ctx, process.Maker), p, p.API.Decide, &pb.DecideRequest{Org: p.Org, Id: s.GetId(), DecisionId: "cancel", Verdict: process.Cancel})
	return s, errors.Join(fmt.Errorf("the limits of %s stop the load: payment %s needs an approval that the load cannot give, for %s, and is cancelled", p.Org, s.GetId(), why), err)
}

// Start starts a payment.
func (p *Payer) Start(ctx context.Context, id string) (*pb.Status, error) {
	return call(p.As(ctx, process.Maker), p, p.API.Start, &pb.StartRequest{Org: p.Org, Id: id, Process: &pb.StartRequest_Payment{Payment: Vary(p.Payment, id)}})
}

// Approve approves a payment. Sent again, it is the same decision.
func (p *Payer) Approve(ctx context.Context, id string) (*pb.Status, error) {
	return call(p.As(ctx, process.Approver), p, p.API.Decide,
		&pb.DecideRequest{Org: p.Org, Id: id, DecisionId: "bench", Wait: pb.Wait_WAIT_APPROVAL, Verdict: process.Approve})
}

// Next waits for the status after s.
func (p *Payer) Next(ctx context.Context, s *pb.Status) (*pb.Status, error) {
	return call(p.As(ctx, process.Maker), p, p.API.GetStatus, &pb.GetStatusRequest{Org: p.Org, Id: s.GetId(), AfterVersion: new(s.GetVersion())})
}

func call[Req any, Res interface{ GetStatus() *pb.Status }](
	ctx context.Context, p *Payer, rpc func(context.Context, Req, ...grpc.CallOption) (Res, error), req Req,
) (*pb.Status, error) {
	res, err := export.Patiently(ctx, func() (Res, error) {
		res, err := rpc(ctx, req)
		if export.RetryHint(err) > 0 {
			p.Refusals.Add(1)
		}
		return res, err
	})
	return res.GetStatus(), err
}
