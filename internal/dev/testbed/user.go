package testbed

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/process"
)

// User calls the API with one token, about one org.
type User struct {
	World      *World
	Token, Org string
}

// User is a person with these roles in an org.
func (w *World) User(subject string, org process.Org, roles ...process.Role) *User {
	w.T.Helper()
	return w.Caller(process.Caller{Subject: subject, Org: org, Roles: roles})
}

// Caller is a user whose token says this.
func (w *World) Caller(c process.Caller) *User {
	w.T.Helper()
	config, err := w.Dir.Config()
	require.NoError(w.T, err)
	token, err := auth.Secret(config.Auth.Secret).Mint(c, time.Hour)
	require.NoError(w.T, err)
	return &User{World: w, Token: token, Org: "demo"}
}

// In is the same user, asking about another org.
func (u *User) In(org string) *User { return &User{World: u.World, Token: u.Token, Org: org} }

// Ctx carries the user's token.
func (u *User) Ctx() context.Context {
	return metadata.AppendToOutgoingContext(u.World.T.Context(), "authorization", "Bearer "+u.Token)
}

// API is a gRPC client. Its calls need Ctx.
func (u *User) API() pb.WorkflowServiceClient { return pb.NewWorkflowServiceClient(u.World.Conn) }

// patiently repeats a call while the engine is too slow for it, as a client must. On a busy machine it sometimes is.
func patiently[Res any](u *User, call func() (Res, error)) (res Res, err error) {
	u.World.T.Helper()
	Eventually(u.World.T, "the engine answers in time", func() bool {
		res, err = call()
		return reasonOf(err) != "ENGINE_UNAVAILABLE"
	})
	return res, err
}

// TryStart sends a Start, which may be refused.
func (u *User) TryStart(req *pb.StartRequest) (*pb.StartResponse, error) {
	req.Org = u.Org
	return u.API().Start(u.Ctx(), req)
}

// Start sends a Start that must be accepted.
func (u *User) Start(req *pb.StartRequest) *pb.Status {
	u.World.T.Helper()
	res, err := patiently(u, func() (*pb.StartResponse, error) { return u.TryStart(req) })
	require.NoError(u.World.T, err)
	return res.GetStatus()
}

// TryPay starts a payment, which may be refused.
func (u *User) TryPay(id string, changes ...func(*pb.Payment)) (*pb.StartResponse, error) {
	return u.TryStart(&pb.StartRequest{Id: id, Process: &pb.StartRequest_Payment{Payment: Payment(changes...)}})
}

// Pay starts a payment that must be accepted.
func (u *User) Pay(id string, changes ...func(*pb.Payment)) *pb.Status {
	u.World.T.Helper()
	res, err := patiently(u, func() (*pb.StartResponse, error) { return u.TryPay(id, changes...) })
	require.NoError(u.World.T, err)
	return res.GetStatus()
}

// Send sends a decision once, under a new id if it has none.
func (u *User) Send(req *pb.DecideRequest) (*pb.DecideResponse, error) {
	req.Org = u.Org
	if req.GetDecisionId() == "" {
		req.DecisionId = rand.Text()
	}
	return u.API().Decide(u.Ctx(), req)
}

// TryDecide sends a decision on a wait of this kind, which may be refused.
func (u *User) TryDecide(id string, wait pb.Wait, verdict pb.Verdict) (*pb.DecideResponse, error) {
	return u.Send(&pb.DecideRequest{Id: id, Wait: wait, Verdict: verdict})
}

// judged sends a decision, and on a busy machine again, until it is refused or a worker has judged it.
func (u *User) judged(req *pb.DecideRequest) (res *pb.DecideResponse, err error) {
	u.World.T.Helper()
	Eventually(u.World.T, "the decision is judged", func() bool {
		res, err = patiently(u, func() (*pb.DecideResponse, error) { return u.Send(req) })
		return res.GetOutcome() != process.Pending
	})
	return res, err
}

// Outcome sends a decision that must be accepted, and waits until it is judged.
func (u *User) Outcome(req *pb.DecideRequest) pb.Outcome {
	u.World.T.Helper()
	res, err := u.judged(req)
	require.NoError(u.World.T, err)
	return res.GetOutcome()
}

// Decide sends a decision that must be applied.
func (u *User) Decide(id string, wait pb.Wait, verdict pb.Verdict) {
	u.World.T.Helper()
	require.Equal(u.World.T, process.Applied, u.Outcome(&pb.DecideRequest{Id: id, Wait: wait, Verdict: verdict}))
}

// Resolve decides the open wait as VerdictOn does. It must be applied.
func (u *User) Resolve(s *pb.Status, verdict pb.Verdict) {
	u.World.T.Helper()
	require.Equal(u.World.T, process.Applied, u.Outcome(VerdictOn(s, verdict)))
}
