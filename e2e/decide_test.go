package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestApproveRacingRejectHasOneWinner(t *testing.T) {
	w := testbed.Up(t)
	rivals := map[pb.Verdict]*testbed.User{approve: w.Approver, reject: w.User("dana", "demo", process.Approver)}
	paid := 0
	for round := range 10 {
		id := fmt.Sprint("p", round)
		w.Maker.Pay(id, testbed.NeedsApproval)
		w.Maker.AwaitWait(id, approval)
		requests := []*pb.DecideRequest{{Id: id, Wait: approval, Verdict: approve}, {Id: id, Wait: approval, Verdict: reject}}
		testbed.Concurrently(2, func(i int) { _, _ = rivals[requests[i].GetVerdict()].Send(requests[i]) })

		winner, loser, name := requests[1], requests[0], "dana"
		if w.Maker.Await(id, "it ends", process.Ended).GetState() == pb.State_STATE_COMPLETED {
			winner, loser, name = loser, winner, "bob"
			paid++
		}
		assert.Equal(t, process.Applied, rivals[winner.GetVerdict()].Outcome(winner))
		assert.Contains(t, rivals[loser.GetVerdict()].Refusal(loser, codes.FailedPrecondition, "ALREADY_DECIDED"), name+" decided first")
	}
	assert.Len(t, w.Transfers(), paid)
	w.Maker.AssertBalance("eur", fmt.Sprintf("%d.00", 1_000_000-100*paid), "0.00")
}

func TestNobodyApprovesWhatTheyStarted(t *testing.T) {
	w := testbed.Up(t)
	both := []process.Role{process.Maker, process.Approver}
	w.Caller(process.Caller{Subject: "alice", Org: "demo", Roles: both, Through: []string{"portal"}}).Pay("p", testbed.NeedsApproval)
	w.Maker.AwaitWait("p", approval)

	for _, c := range []process.Caller{{Subject: "alice"}, {Subject: "portal"}, {Subject: "bob", Through: []string{"portal"}}} {
		c.Org, c.Roles = "demo", both
		w.Caller(c).Refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.PermissionDenied, "OWN_PROCESS")
		assert.Empty(t, w.Caller(c).List(&pb.ListRequest{Decidable: true}))
	}
	assert.Equal(t, []string{"p"}, w.Approver.List(&pb.ListRequest{Decidable: true}))
	w.Approver.Decide("p", approval, approve)
}

func TestADecisionIDBelongsToItsActor(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval, silent)
	w.Maker.AwaitWait("p", approval)
	d1 := func(verdict pb.Verdict) *pb.DecideRequest {
		return &pb.DecideRequest{Id: "p", DecisionId: "d1", Wait: approval, Verdict: verdict}
	}
	check := func() {
		assert.Equal(t, process.Applied, w.Approver.Outcome(d1(approve)))
		w.Approver.Refusal(d1(reject), codes.AlreadyExists, "ID_REUSED")
		w.User("dana", "demo", process.Approver).Refusal(d1(approve), codes.FailedPrecondition, "ALREADY_DECIDED")
	}
	check()
	check()
	w.CallBack(testbed.Settled(w.Maker.AwaitWait("p", settlement)))
	w.Maker.AwaitEnd("p", process.Completed)
	check()
	assert.Len(t, w.Maker.Status("p").GetDecisions(), 3)
}

func TestDecideNeverStartsAProcess(t *testing.T) {
	w := testbed.Up(t)
	w.Approver.Refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.NotFound, "NOT_FOUND")
	assert.Empty(t, w.Maker.List(&pb.ListRequest{}))
}

func TestWithNoWorkerADecisionIsKeptAndBeatsItsDeadline(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("in-time", testbed.ExpiresIn(10*time.Second))
	w.Maker.Pay("too-late", testbed.ExpiresIn(10*time.Second))
	deadline := w.Maker.AwaitWait("too-late", approval).GetWait().GetDeadline().AsTime()
	w.Maker.AwaitWait("in-time", approval)
	resume := w.WithoutWorker()

	res, err := w.Approver.TryDecide("in-time", approval, approve)
	require.NoError(t, err)
	assert.Equal(t, process.Pending, res.GetOutcome())
	assert.True(t, res.GetStatus().GetStale())
	assert.Equal(t, []pb.Outcome{process.Pending}, testbed.Outcomes(res.GetStatus()))

	// Both timers have fired when the worker comes back, so each arrives together with its decision.
	testbed.Eventually(t, "the deadline has passed", func() bool { return time.Since(deadline) > process.EngineTimeout })
	late := &pb.DecideRequest{Id: "too-late", Wait: approval, Verdict: approve}
	_, err = w.Approver.Send(late)
	require.NoError(t, err)
	resume()

	w.KeepHistory("decision-with-deadline", w.Maker.AwaitEnd("in-time", process.Completed))
	w.Maker.AwaitEnd("too-late", approvalExpired)
	w.Approver.Refusal(late, codes.FailedPrecondition, "DEADLINE_PASSED")
}

func TestEarlyApprovalIsHeldUntilItsWait(t *testing.T) {
	w := testbed.Up(t)
	resume := w.WithoutWorker()
	w.Maker.Pay("p", testbed.NeedsApproval)
	w.Maker.Pay("cancelled")
	_, err := w.Approver.TryDecide("p", approval, approve)
	require.NoError(t, err)
	_, err = w.Maker.TryDecide("cancelled", noWait, cancel)
	require.NoError(t, err)
	resume()

	s := w.Maker.AwaitEnd("p", process.Completed)
	assert.Equal(t, []pb.Outcome{process.Applied, process.Applied}, testbed.Outcomes(s))
	w.KeepHistory("approved-early", s)
	w.KeepHistory("cancelled-before-reserve", w.Maker.AwaitEnd("cancelled", process.Cancelled))
	w.AssertPaid()
}

func TestEarlyComplianceApprovalCountsOnlyForTheHitsItNames(t *testing.T) {
	w := testbed.Up(t)
	early := func(id string, change func(*pb.Payment), clears ...string) *pb.DecideRequest {
		w.Maker.Pay(id, testbed.NeedsApproval, change)
		w.Maker.AwaitWait(id, approval)
		req := &pb.DecideRequest{Id: id, Wait: compliance, Verdict: approve, Clears: clears}
		require.Equal(t, process.Held, w.Analyst.Outcome(req))
		assert.Empty(t, w.Maker.Status(id).GetDecisions(), "a customer is not told of it")
		w.Approver.Decide(id, approval, approve)
		return req
	}

	named := early("named", testbed.Sanctioned, sandbox.HitID)
	w.KeepHistory("cleared-early", w.Maker.AwaitEnd("named", process.Completed))
	assert.Equal(t, process.Applied, w.Analyst.Outcome(named))

	clean := early("clean", to("Ada"), sandbox.HitID)
	w.KeepHistory("unused-decision", w.Maker.AwaitEnd("clean", process.Completed))
	assert.Equal(t, pb.Outcome_OUTCOME_UNUSED, w.Analyst.Outcome(clean))

	for id, clears := range map[string][]string{"blank": nil, "other": {"someone-else"}} {
		req := early(id, to("Sanctioned "+id), clears...)
		w.Maker.AwaitWait(id, compliance)
		w.Analyst.Refusal(req, codes.FailedPrecondition, "HITS_NOT_CLEARED")
	}
}

func TestAnOperatorsWordIsNeverHeldAndNamesItsWait(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval, testbed.Memo("sandbox:wrong-amount"))
	w.Maker.AwaitWait("p", approval)
	w.Operator.Refusal(&pb.DecideRequest{Id: "p", Wait: settlement, WaitId: "2", Verdict: approve}, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.Approver.Decide("p", approval, approve)

	failed := w.Operator.AwaitFailure("p", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	unnamed, mute, wrong := testbed.VerdictOn(failed, approve), testbed.VerdictOn(failed, approve), testbed.VerdictOn(failed, approve)
	unnamed.WaitId, mute.Comment, wrong.WaitId = "", " ", "1"
	assert.Contains(t, w.Operator.Refusal(unnamed, codes.InvalidArgument, "INVALID_REQUEST"), "waitId")
	assert.Contains(t, w.Operator.Refusal(mute, codes.InvalidArgument, "INVALID_REQUEST"), "comment")
	w.Operator.Refusal(wrong, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.AssertHeld()
}

func TestBadDecisionsNameTheirField(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	const good = `{"decisionId": "d", "wait": "WAIT_APPROVAL", "verdict": "VERDICT_APPROVE"}`
	for _, c := range []struct{ from, to, field string }{
		{`"d"`, `""`, "decisionId"},
		{`VERDICT_APPROVE`, `approve`, "verdict"},
		{`"VERDICT_APPROVE"`, `77`, "verdict"},
		{`VERDICT_APPROVE`, `VERDICT_CANCEL`, "wait"},
		{`WAIT_APPROVAL`, `WAIT_UNSPECIFIED`, "wait"},
		{`{`, `{"actor": "dana",`, "actor"},
		{`{`, `{"comment": "` + strings.Repeat("x", 4096) + `",`, "comment"},
	} {
		code, body := w.Approver.JSON(http.MethodPost, "/v1/orgs/demo/workflows/p:decide", strings.Replace(good, c.from, c.to, 1))
		assert.Equal(t, http.StatusBadRequest, code, body)
		assert.Equal(t, []string{c.field}, badFields(t, body), body)
	}
	assert.Empty(t, w.Operator.Status("p").GetDecisions())
}

func TestAFloodNeitherEndsAProcessNorBlocksItsRealDecision(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	w.Maker.AwaitWait("p", approval)

	flooders := []*testbed.User{w.Approver}
	for i := range 4 {
		flooders = append(flooders, w.User(fmt.Sprint("flooder", i), "demo", process.Approver))
	}
	testbed.Concurrently(len(flooders), func(i int) {
		var err error
		for range process.MaxDecisionsPerActor + 5 {
			_, err = flooders[i].Send(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: retry, Comment: strings.Repeat("x", 4000)})
		}
		assert.Equal(t, codes.ResourceExhausted, status.Code(err))
	})
	has := func(n int) func(*pb.Status) bool {
		return func(s *pb.Status) bool {
			require.LessOrEqual(t, len(s.GetDecisions()), n)
			return len(s.GetDecisions()) == n
		}
	}
	w.Operator.Await("p", "it has all that there was room for", has(process.MaxDecisions))

	w.Approver.Decide("p", approval, approve)
	s := w.Operator.AwaitEnd("p", process.Completed)
	// A send that is tried again learns of the settlement by itself, and the callback may then come after the end.
	w.Operator.Await("p", "it has the approval and the bank's word too", has(process.MaxDecisions+2))
	assert.Less(t, w.History(s).Size(), 5<<20, "a tenth of Temporal's limit")

	assert.Equal(t, http.StatusOK, w.CallBack(testbed.Declined(s)))
	w.Operator.AwaitAll(pb.Kind_KIND_CASE, 1)
}

func TestLargePaymentsNeedTwoDistinctApprovers(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "approval: {twoApprovers: {EUR: 100}}"))
	dana, inbox := w.User("dana", "demo", process.Approver), &pb.ListRequest{Decidable: true}
	w.Maker.Pay("one", testbed.Amount("99.99"), testbed.NeedsApproval)
	for _, id := range []string{"one", "two", "split"} {
		if id != "one" {
			w.Maker.Pay(id)
		}
		w.Maker.AwaitWait(id, approval)
		w.Approver.Decide(id, approval, approve)
	}
	w.Maker.AwaitEnd("one", process.Completed)

	assert.Equal(t, "1", w.Maker.AwaitWait("two", approval).GetWait().GetId())
	w.Approver.Refusal(&pb.DecideRequest{Id: "two", Wait: approval, Verdict: approve}, codes.PermissionDenied, "OWN_PROCESS")
	assert.Empty(t, w.Approver.List(inbox))
	assert.Len(t, dana.List(inbox), 2)
	dana.Decide("two", approval, approve)
	dana.Decide("split", approval, reject)
	w.KeepHistory("two-approvers", w.Maker.AwaitEnd("two", process.Completed))
	w.Maker.AwaitEnd("split", approvalRejected)
}
