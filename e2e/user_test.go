package e2e

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	approval     = pb.Wait_WAIT_APPROVAL
	compliance   = pb.Wait_WAIT_COMPLIANCE
	settlement   = pb.Wait_WAIT_SETTLEMENT
	resolution   = pb.Wait_WAIT_RESOLUTION
	verification = pb.Wait_WAIT_VERIFICATION
	information  = pb.Wait_WAIT_INFORMATION
	noWait       = pb.Wait_WAIT_UNSPECIFIED

	approve, reject, retry, cancel = process.Approve, process.Reject, process.Retry, process.Cancel
)

// user calls the API with one token, about one org.
type user struct {
	w          *world
	token, org string
}

func (w *world) user(subject string, org process.Org, roles ...process.Role) *user {
	w.t.Helper()
	return w.caller(process.Caller{Subject: subject, Org: org, Roles: roles})
}

func (w *world) caller(c process.Caller) *user {
	w.t.Helper()
	config, err := w.dir.Config()
	require.NoError(w.t, err)
	token, err := auth.Secret(config.Auth.Secret).Mint(c, time.Hour)
	require.NoError(w.t, err)
	return &user{w: w, token: token, org: "demo"}
}

// in is the same user, asking about another org.
func (u *user) in(org string) *user { return &user{w: u.w, token: u.token, org: org} }

func (u *user) ctx() context.Context {
	return metadata.AppendToOutgoingContext(u.w.t.Context(), "authorization", "Bearer "+u.token)
}

func (u *user) api() pb.WorkflowServiceClient { return pb.NewWorkflowServiceClient(u.w.conn) }

// payment is 100 EUR that needs no approval, with changes.
func payment(changes ...func(*pb.Payment)) *pb.Payment {
	p := &pb.Payment{
		Account: "eur", Amount: &pb.Money{Value: "100.00", Currency: "EUR"},
		Beneficiary: &pb.Beneficiary{Name: "Ada Tiles GmbH", Iban: "DE89370400440532013000"},
	}
	for _, change := range changes {
		change(p)
	}
	return p
}

func needsApproval(p *pb.Payment)           { p.RequireApproval = true }
func sanctioned(p *pb.Payment)              { p.Beneficiary.Name = "Sanctioned Trading Ltd" }
func memo(text string) func(*pb.Payment)    { return func(p *pb.Payment) { p.Memo = text } }
func amount(value string) func(*pb.Payment) { return func(p *pb.Payment) { p.Amount.Value = value } }

func (u *user) tryStart(req *pb.StartRequest) (*pb.StartResponse, error) {
	req.Org = u.org
	return u.api().Start(u.ctx(), req)
}

func (u *user) start(req *pb.StartRequest) *pb.Status {
	u.w.t.Helper()
	res, err := u.tryStart(req)
	require.NoError(u.w.t, err)
	return res.GetStatus()
}

func (u *user) tryPay(id string, changes ...func(*pb.Payment)) (*pb.StartResponse, error) {
	return u.tryStart(&pb.StartRequest{Id: id, Process: &pb.StartRequest_Payment{Payment: payment(changes...)}})
}

func (u *user) pay(id string, changes ...func(*pb.Payment)) *pb.Status {
	u.w.t.Helper()
	res, err := u.tryPay(id, changes...)
	require.NoError(u.w.t, err)
	return res.GetStatus()
}

func (u *user) send(req *pb.DecideRequest) (*pb.DecideResponse, error) {
	req.Org = u.org
	if req.GetDecisionId() == "" {
		req.DecisionId = rand.Text()
	}
	return u.api().Decide(u.ctx(), req)
}

func (u *user) tryDecide(id string, wait pb.Wait, verdict pb.Verdict) (*pb.DecideResponse, error) {
	return u.send(&pb.DecideRequest{Id: id, Wait: wait, Verdict: verdict})
}

// outcome sends a decision that must be accepted. On a busy machine it asks again until a worker has judged it.
func (u *user) outcome(req *pb.DecideRequest) (outcome pb.Outcome) {
	u.w.t.Helper()
	eventually(u.w.t, "the decision is judged", func() bool {
		res, err := u.send(req)
		require.NoError(u.w.t, err)
		outcome = res.GetOutcome()
		return outcome != process.Pending
	})
	return outcome
}

func (u *user) decide(id string, wait pb.Wait, verdict pb.Verdict) {
	u.w.t.Helper()
	require.Equal(u.w.t, process.Applied, u.outcome(&pb.DecideRequest{Id: id, Wait: wait, Verdict: verdict}))
}

// verdictOn addresses the open wait by its id, as an operator must.
func verdictOn(s *pb.Status, verdict pb.Verdict) *pb.DecideRequest {
	return &pb.DecideRequest{Id: s.GetId(), Wait: s.GetWait().GetKind(), WaitId: s.GetWait().GetId(), Verdict: verdict, Comment: "asked the bank"}
}

func (u *user) resolve(s *pb.Status, verdict pb.Verdict) {
	u.w.t.Helper()
	require.Equal(u.w.t, process.Applied, u.outcome(verdictOn(s, verdict)))
}

func (u *user) tryStatus(id string) (*pb.Status, error) {
	res, err := u.api().GetStatus(u.ctx(), &pb.GetStatusRequest{Org: u.org, Id: id})
	return res.GetStatus(), err
}

func (u *user) status(id string) *pb.Status {
	u.w.t.Helper()
	return u.await(id, "it can be read", func(*pb.Status) bool { return true })
}

// await reads a process until a live status fits.
func (u *user) await(id, what string, fits func(*pb.Status) bool) (s *pb.Status) {
	u.w.t.Helper()
	eventually(u.w.t, id+": "+what, func() bool {
		var err error
		if s, err = u.tryStatus(id); status.Code(err) == codes.Unavailable {
			return false
		}
		require.NoError(u.w.t, err)
		if s.GetStale() {
			return false
		}
		return fits(s)
	})
	return s
}

func (u *user) awaitWait(id string, wait pb.Wait) *pb.Status {
	u.w.t.Helper()
	return u.await(id, wait.String()+" is open", func(s *pb.Status) bool {
		require.False(u.w.t, process.Ended(s), "%s ended instead: %v", id, s)
		return s.GetWait().GetKind() == wait
	})
}

func (u *user) awaitFailure(id string, reason pb.Reason) *pb.Status {
	u.w.t.Helper()
	s := u.awaitWait(id, resolution)
	require.Equal(u.w.t, pb.State_STATE_FAILED, s.GetState())
	require.Equal(u.w.t, reason, s.GetReason())
	return s
}

func (u *user) awaitEnd(id string, want process.Ending) *pb.Status {
	u.w.t.Helper()
	s := u.await(id, "it ends", process.Ended)
	require.Equal(u.w.t, want, process.Ending{State: s.GetState(), Reason: s.GetReason()}, "%v", s)
	return s
}

func (u *user) list(req *pb.ListRequest) (ids []string) {
	u.w.t.Helper()
	req.Org = u.org
	res, err := u.api().List(u.ctx(), req)
	require.NoError(u.w.t, err)
	for _, s := range res.GetStatuses() {
		ids = append(ids, s.GetId())
	}
	return ids
}

// awaitAll waits until there are n processes of a kind, and returns their ids, oldest first.
func (u *user) awaitAll(kind pb.Kind, n int) (ids []string) {
	u.w.t.Helper()
	eventually(u.w.t, "the processes are listed", func() bool {
		ids = u.list(&pb.ListRequest{Kind: kind})
		return len(ids) >= n
	})
	require.Len(u.w.t, ids, n)
	slices.Reverse(ids)
	return ids
}

func (u *user) assertBalance(account, available, held string) {
	u.w.t.Helper()
	res, err := pb.NewAccountServiceClient(u.w.conn).GetAccount(u.ctx(), &pb.GetAccountRequest{Org: u.org, Id: account})
	require.NoError(u.w.t, err)
	assert.Equal(u.w.t, []string{available, held}, []string{res.GetAccount().GetAvailable().GetValue(), res.GetAccount().GetHeld().GetValue()},
		"available and held of %s", account)
}

// The three places where the 100 EUR of one payment can be.
func (w *world) assertUntouched() { w.t.Helper(); w.maker.assertBalance("eur", "1000000.00", "0.00") }
func (w *world) assertHeld()      { w.t.Helper(); w.maker.assertBalance("eur", "999900.00", "100.00") }
func (w *world) assertPaid()      { w.t.Helper(); w.maker.assertBalance("eur", "999900.00", "0.00") }

// json calls the JSON API, and returns the status code and the body.
func (u *user) json(method, path, body string) (int, string) {
	u.w.t.Helper()
	code, _, answer := fetch(u.w.t, method, u.w.HTTPURL+path, http.Header{"Authorization": {"Bearer " + u.token}}, body)
	return code, answer
}

// fetch makes a request, and holds an answer of the API against the OpenAPI document.
func fetch(t testing.TB, method, url string, header http.Header, body string) (int, http.Header, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	req.Header = header
	res, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	assertDocumented(t, res, string(answer))
	return res.StatusCode, res.Header, string(answer)
}

// requireError checks an error's code and its ErrorInfo reason, and returns its message.
func requireError(t testing.TB, err error, code codes.Code, reason string) string {
	t.Helper()
	s := status.Convert(err)
	require.Equal(t, code, s.Code(), "%v", err)
	require.NotEmpty(t, s.Details(), "%v", err)
	info, _ := s.Details()[0].(*errdetails.ErrorInfo)
	require.Equal(t, reason, info.GetReason(), "%v", err)
	return s.Message()
}

// refusal sends a decision that must be refused, and returns why.
func (u *user) refusal(req *pb.DecideRequest, code codes.Code, reason string) string {
	u.w.t.Helper()
	var err error
	eventually(u.w.t, "the decision is judged", func() bool {
		var res *pb.DecideResponse
		res, err = u.send(req)
		return res.GetOutcome() != process.Pending
	})
	return requireError(u.w.t, err, code, reason)
}

func outcomes(s *pb.Status) (all []pb.Outcome) {
	for _, d := range s.GetDecisions() {
		all = append(all, d.GetOutcome())
	}
	return all
}

// story is the timeline in words.
func story(s *pb.Status) string {
	var words []string
	for _, item := range s.GetTimeline() {
		if item.GetWaitId() != "" {
			words = append(words, "("+process.Word(item.GetWait())+")")
		} else {
			words = append(words, process.Word(item.GetStep()))
		}
	}
	return strings.Join(words, ", ")
}
