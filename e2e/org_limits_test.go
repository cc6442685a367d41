package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// askThreshold asks for another EUR threshold, and waits until that can be approved.
func askThreshold(u *testbed.User, id, value string) *pb.Status {
	u.World.T.Helper()
	u.Start(&pb.StartRequest{Id: id, Process: &pb.StartRequest_Limits{Limits: &pb.Limits{Currency: "EUR", ApprovalFrom: value}}})
	return u.AwaitWait(id, approval)
}

func approveLimits(u *testbed.User, id string) *pb.Status {
	u.World.T.Helper()
	u.Decide(id, approval, approve)
	return u.AwaitEnd(id, process.Completed)
}

func eurLimits(w *testbed.World) *pb.LimitsInForce {
	w.T.Helper()
	res, err := pb.NewLimitServiceClient(w.Conn).ListLimits(w.Maker.Ctx(), &pb.ListLimitsRequest{Org: "demo"})
	require.NoError(w.T, err)
	require.Equal(w.T, "EUR", res.GetLimits()[0].GetCurrency())
	return res.GetLimits()[0]
}

func TestAnOrgTightensItsLimitsAndOnlyOperatorsLoosenThem(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, `approval: {dailyTotal: {EUR: "900000"}}`))
	otto, inbox := w.User("otto", "platform", process.Operator), &pb.ListRequest{Decidable: true}
	mayNot := func(u *testbed.User, id string, wait pb.Wait, verdict pb.Verdict, reason string) {
		u.Refusal(&pb.DecideRequest{Id: id, Wait: wait, Verdict: verdict}, codes.PermissionDenied, reason)
	}
	policy := w.Maker.Pay("before").GetPolicy()
	assert.Equal(t, []string{"100000.00", "900000.00"}, []string{policy.GetDailyUnapproved().GetValue(), policy.GetDailyTotal().GetValue()})

	code, body := w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows", `{"id": "l1", "limits": {"currency": "EUR", "approvalFrom": "5000",
		"twoApproversFrom": "50000", "dailyUnapproved": "20000", "dailyTotal": "500000"}}`)
	require.Equal(t, http.StatusOK, code, body)
	w.Maker.AwaitWait("l1", approval)
	askThreshold(w.Maker, "looser", "20000")
	testbed.Eventually(t, "each side has its own to decide", func() bool { return len(w.Approver.List(inbox)) > 0 && len(otto.List(inbox)) > 0 })
	assert.Equal(t, []string{"l1"}, w.Approver.List(inbox))
	assert.Equal(t, []string{"looser"}, otto.List(inbox))
	mayNot(w.User("alice", "demo", process.Approver), "l1", approval, approve, "OWN_PROCESS")
	mayNot(otto, "l1", approval, approve, "ROLE_REQUIRED")
	mayNot(w.Approver, "looser", approval, approve, "ROLE_REQUIRED")
	assert.Equal(t, "10000.00", eurLimits(w).GetApprovalFrom())

	w.KeepHistory("approved", approveLimits(w.Approver, "l1"))
	policy = w.Maker.Pay("after", testbed.Amount("5000")).GetPolicy()
	assert.Equal(t, []string{"20000.00", "500000.00"}, []string{policy.GetDailyUnapproved().GetValue(), policy.GetDailyTotal().GetValue()})
	w.Maker.AwaitWait("after", approval)
	assert.Contains(t, w.MustSluice("status", "after"), "It reaches the approval threshold of 5,000.00 EUR")
	origin := eurLimits(w).GetOrigins()["approvalFrom"]
	assert.Equal(t, []string{"l1", "alice", "bob"}, []string{origin.GetProcessId(), origin.GetAskedBy(), origin.GetApprovedBy()})
	code, body = w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/limits", "")
	require.Equal(t, http.StatusOK, code, body)
	assert.Contains(t, body, "LIMIT_SOURCE_ORG")
	code, _ = w.User("eve", "other", process.Maker).JSON(http.MethodGet, "/v1/orgs/demo/limits", "")
	assert.Equal(t, http.StatusNotFound, code)

	// Its approver was shown 10,000, and not 5,000, as the old value.
	otto.Decide("looser", approval, approve)
	w.KeepHistory("overtaken", otto.AwaitEnd("looser", process.Rejected(pb.Reason_REASON_LIMITS_CHANGED)))
	askThreshold(w.Approver, "again", "20000")
	approveLimits(otto, "again")
	assert.Equal(t, "20000.00", eurLimits(w).GetApprovalFrom())

	askThreshold(w.Operator, "imposed", "1000")
	mayNot(w.Operator, "imposed", approval, approve, "OWN_PROCESS")
	mayNot(w.Approver, "imposed", approval, reject, "ROLE_REQUIRED")
	mayNot(w.Maker, "imposed", 0, process.Cancel, "ROLE_REQUIRED")
	approveLimits(otto, "imposed")
	askThreshold(w.Maker, "undo", "platform")
	mayNot(w.Approver, "undo", approval, approve, "ROLE_REQUIRED")
	w.Maker.Decide("undo", 0, process.Cancel)
	w.Maker.AwaitEnd("undo", process.Cancelled)

	w.Terminate(askThreshold(w.Maker, "terminated", "1"))
	otto.Resolve(otto.AwaitFailure("terminated", pb.Reason_REASON_TERMINATED), reject)
	otto.AwaitEnd("terminated", process.Rejected(pb.Reason_REASON_TERMINATED))
	assert.Equal(t, "1000.00", eurLimits(w).GetApprovalFrom())

	for want, l := range map[string]*pb.Limits{
		"changes nothing":               {Currency: "EUR"},
		"limits.currency":               {ApprovalFrom: "1"},
		"not a plain decimal":           {Currency: "EUR", DailyTotal: "5,000"},
		"must not be negative":          {Currency: "EUR", DailyUnapproved: "-1"},
		`cannot be "none"`:              {Currency: "EUR", ApprovalFrom: "none"},
		"above twoApproversFrom, 50,00": {Currency: "EUR", ApprovalFrom: "50000.01"},
	} {
		_, err := w.Maker.TryStart(&pb.StartRequest{Id: "bad", Process: &pb.StartRequest_Limits{Limits: l}})
		require.ErrorContains(t, err, want)
	}
}

func TestTheCommandsOfTheLimitsPageWork(t *testing.T) {
	w := testbed.Up(t)
	out := pasteFrom(w, "docs/limits.md")
	assert.Contains(t, out, "10,000.00 EUR (the platform's) → 5,000.00 EUR (the org's own), tighter")
	w.Maker.AwaitEnd("tighter", process.Completed)
	assert.Regexp(t, `EUR +Approval from +5,000.00 EUR +the org's own +tighter, asked by demo-maker, approved by demo-approver`, w.MustSluice("limits"))

	w.MustSluice("start", "limits", "chf", "--currency", "chf", "--approval-from", "100")
	assert.Contains(t, w.MustSluice("status", "chf"), "had no CHF account")
	w.MustSluice("decide", "chf", "approve")
	w.Maker.AwaitEnd("chf", process.Completed)
	assert.Regexp(t, `CHF +Approval from +100.00 CHF +set by operators`, w.MustSluice("limits"))
}

func TestAChangeOfLimitsExpires(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, `deadlines: {approval: 1ms}`))
	w.MustSluice("start", "limits", "late", "--currency", "EUR", "--approval-from", "1")
	w.Maker.AwaitEnd("late", process.Rejected(pb.Reason_REASON_APPROVAL_EXPIRED))
	assert.Equal(t, "10000.00", eurLimits(w).GetApprovalFrom())
}

func TestChangesOfLimitsComeBackAfterARestore(t *testing.T) {
	w := testbed.Up(t)
	askThreshold(w.Maker, "open", "5000")
	askThreshold(w.Maker, "overtaken", "9000")
	restore := backUp(w, "sluice.db")
	approveLimits(w.Approver, "open")
	w.Approver.Decide("overtaken", approval, approve)
	w.Maker.AwaitEnd("overtaken", process.Rejected(pb.Reason_REASON_LIMITS_CHANGED))
	w.Maker.Start(&pb.StartRequest{Id: "lost", Process: &pb.StartRequest_Limits{Limits: &pb.Limits{Currency: "EUR", DailyUnapproved: "200000"}}})
	w.Maker.AwaitWait("lost", approval)
	approveLimits(w.Operator, "lost")
	want := eurLimits(w)
	restore()

	assert.Equal(t, "10000.00", eurLimits(w).GetApprovalFrom())
	assertStopped(w, "the database is older")
	mend(w)
	assert.EqualExportedValues(t, want, eurLimits(w))
	w.Maker.AwaitEnd("lost", process.Completed)
}
