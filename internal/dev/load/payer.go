package load

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Payer makes payments as a good client does: it follows them by long polls, and heeds retry hints.
type Payer struct {
	API     pb.WorkflowServiceClient
	Org     string
	Payment *pb.Payment
	// As adds the token of someone with the role.
	As func(context.Context, process.Role) context.Context
	// Refusals counts the calls that the server asked to have sent again later.
	Refusals atomic.Int64
}

// Pay is a Job that takes a payment from Start to completed, and approves it if it asks for that.
func (p *Payer) Pay(ctx context.Context, id string) error {
	s, err := p.Start(ctx, id)
	for err == nil && !process.Ended(s) {
		switch wait := s.GetWait().GetKind(); {
		case wait == pb.Wait_WAIT_UNSPECIFIED || wait == pb.Wait_WAIT_SETTLEMENT:
			s, err = p.Next(ctx, s)
		case wait == pb.Wait_WAIT_APPROVAL && p.Payment.GetRequireApproval() && s.GetPolicy().GetApprovals() == 1:
			s, err = p.Approve(ctx, id)
		default:
			err = fmt.Errorf("payment %s waits for %s", id, process.Word(wait))
		}
	}
	if err == nil && s.GetState() != pb.State_STATE_COMPLETED {
		err = fmt.Errorf("payment %s ended %s: %s", id, process.Word(s.GetState()), process.Word(s.GetReason()))
	}
	return err
}

// Start starts a payment.
func (p *Payer) Start(ctx context.Context, id string) (*pb.Status, error) {
	return call(p.As(ctx, process.Maker), p, p.API.Start, &pb.StartRequest{Org: p.Org, Id: id, Process: &pb.StartRequest_Payment{Payment: p.Payment}})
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
	for {
		res, err := rpc(ctx, req)
		pause := RetryHint(err)
		if pause == 0 {
			return res.GetStatus(), err
		}
		p.Refusals.Add(1)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// RetryHint is how long the server asked a caller to wait, or zero.
func RetryHint(err error) time.Duration {
	for _, detail := range status.Convert(err).Details() {
		if hint, ok := detail.(*errdetails.RetryInfo); ok {
			return hint.GetRetryDelay().AsDuration()
		}
	}
	return 0
}
