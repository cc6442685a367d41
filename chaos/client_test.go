package chaos

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// stuckAfter covers the longest pause between a step's attempts, several times over.
const stuckAfter = 3 * testbed.Patience

// door is the way to one server.
type door struct {
	calls, callbacks *link
	conn             *grpc.ClientConn
}

// person is a token, and its subject.
type person struct{ name, token string }

// persist repeats a call, at any server, for as long as the API says that it is safe to.
func (c *campaign) persist(call func(context.Context, door) error) error {
	for giveUp := time.Now().Add(stuckAfter); ; {
		ctx, stop := context.WithTimeout(c.ctx, 15*time.Second)
		err := call(ctx, c.doors[rand.N(len(c.doors))])
		stop()
		if !transient(err) || time.Now().After(giveUp) || !c.pause(100*time.Millisecond+rand.N(200*time.Millisecond)) {
			return err
		}
	}
}

func transient(err error) bool {
	if code, ok := errors.AsType[partner.StatusError](err); ok {
		return code == http.StatusServiceUnavailable || code == http.StatusTooManyRequests
	}
	s, isRPC := status.FromError(err)
	return !isRPC || s.Code() == codes.Unavailable || s.Code() == codes.DeadlineExceeded || s.Code() == codes.ResourceExhausted
}

// rpc makes a call of either service until it is answered.
func rpc[Client, Req, Res any](
	c *campaign, by person, client func(grpc.ClientConnInterface) Client,
	method func(Client, context.Context, Req, ...grpc.CallOption) (Res, error), req Req,
) (res Res, err error) {
	err = c.persist(func(ctx context.Context, at door) error {
		res, err = method(client(at.conn), metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+by.token), req)
		return err
	})
	return res, err
}

func (c *campaign) start(by person, req *pb.StartRequest) {
	res, err := rpc(c, by, pb.NewWorkflowServiceClient, pb.WorkflowServiceClient.Start, req)
	if err != nil {
		c.found(checkAnswers, "Start %s: %v", req.GetId(), err)
		return
	}
	c.promises.locked(func() {
		c.promises.starts = append(c.promises.starts, promisedStart{id: req.GetId(), reference: res.GetStatus().GetReference()})
	})
}

func (c *campaign) decide(by person, req *pb.DecideRequest) {
	res, err := rpc(c, by, pb.NewWorkflowServiceClient, pb.WorkflowServiceClient.Decide, req)
	told := res.GetOutcome()
	ownCase := by == c.analysts[0] && strings.HasSuffix(req.GetId(), lift)
	if code := status.Code(err); code == codes.FailedPrecondition || code == codes.PermissionDenied && ownCase {
		told = process.Refused
	} else if err != nil {
		c.found(checkAnswers, "Decide %v: %v", req, err)
		return
	}
	c.promises.locked(func() {
		c.promises.decisions = append(c.promises.decisions,
			promisedDecision{process: req.GetId(), actor: by.name, id: req.GetDecisionId(), verdict: req.GetVerdict(), told: told})
	})
}

func (c *campaign) read(req *pb.GetStatusRequest) (*pb.Status, error) {
	req.Org = cmp.Or(req.GetOrg(), "demo")
	res, err := rpc(c, c.operators[0], pb.NewWorkflowServiceClient, pb.WorkflowServiceClient.GetStatus, req)
	return res.GetStatus(), err
}

// promises is all that Sluice has acknowledged, and the money that the partner was told to send it.
type promises struct {
	mu        sync.Mutex
	starts    []promisedStart
	decisions []promisedDecision
	// incoming is by the id of the process that must book it.
	incoming map[string]money.Amount
	// sheets are by the id of their batch, and terminated has those whose workflow the campaign may have ended.
	sheets     map[string]sheet
	terminated map[string]bool
}

// promisedStart has no reference if a callback made it.
type promisedStart struct{ id, reference string }

type promisedDecision struct {
	// process is an id or a reference.
	process, actor, id string
	verdict            pb.Verdict
	told               pb.Outcome
}

func (p *promises) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func payInID(id string) string { return "in~sandbox~" + id }

func returnID(reference process.Reference, id string) string {
	return "return~" + string(reference) + "~" + id
}

func (p *promises) callback(id string, kind callback.Type, data callback.Data) {
	p.mu.Lock()
	defer p.mu.Unlock()
	verdict := process.Approve
	switch kind {
	case callback.TransferReceived:
		p.starts = append(p.starts, promisedStart{id: payInID(data.ID)})
		return
	case callback.TransferReturned:
		back := returnID(data.Reference, cmp.Or(data.ID, id))
		p.starts, p.incoming[back] = append(p.starts, promisedStart{id: back}), data.Amount
		return
	case callback.TransferDeclined, callback.VerificationFailed:
		verdict = process.Reject
	case callback.VerificationReview:
		verdict = process.Review
	}
	p.decisions = append(p.decisions,
		promisedDecision{process: string(data.Reference), actor: "sandbox", id: id, verdict: verdict, told: process.Pending})
}
