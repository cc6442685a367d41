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
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestApproveRacingRejectHasOneWinner(t *testing.T) {
	w := up(t)
	rivals := map[pb.Verdict]*user{approve: w.approver, reject: w.user("dana", "demo", process.Approver)}
	paid := 0
	for round := range 10 {
		id := fmt.Sprint("p", round)
		w.maker.pay(id, needsApproval)
		w.maker.awaitWait(id, approval)
		requests := []*pb.DecideRequest{{Id: id, Wait: approval, Verdict: approve}, {Id: id, Wait: approval, Verdict: reject}}
		concurrently(2, func(i int) { _, _ = rivals[requests[i].GetVerdict()].send(requests[i]) })

		winner, loser, name := requests[1], requests[0], "dana"
		if w.maker.await(id, "it ends", process.Ended).GetState() == pb.State_STATE_COMPLETED {
			winner, loser, name = loser, winner, "bob"
			paid++
		}
		assert.Equal(t, process.Applied, rivals[winner.GetVerdict()].outcome(winner))
		assert.Contains(t, rivals[loser.GetVerdict()].refusal(loser, codes.FailedPrecondition, "ALREADY_DECIDED"), name+" decided first")
	}
	assert.Len(t, w.transfers(), paid)
	w.maker.assertBalance("eur", fmt.Sprintf("%d.00", 1_000_000-100*paid), "0.00")
}

func TestNobodyApprovesWhatTheyStarted(t *testing.T) {
	w := up(t)
	both := []process.Role{process.Maker, process.Approver}
	w.caller(process.Caller{Subject: "alice", Org: "demo", Roles: both, Through: []string{"portal"}}).pay("p", needsApproval)
	w.maker.awaitWait("p", approval)

	for _, c := range []process.Caller{{Subject: "alice"}, {Subject: "portal"}, {Subject: "bob", Through: []string{"portal"}}} {
		c.Org, c.Roles = "demo", both
		w.caller(c).refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.PermissionDenied, "OWN_PROCESS")
		assert.Empty(t, w.caller(c).list(&pb.ListRequest{Decidable: true}))
	}
	assert.Equal(t, []string{"p"}, w.approver.list(&pb.ListRequest{Decidable: true}))
	w.approver.decide("p", approval, approve)
}

func TestADecisionIDBelongsToItsActor(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval, silent)
	w.maker.awaitWait("p", approval)
	d1 := func(verdict pb.Verdict) *pb.DecideRequest {
		return &pb.DecideRequest{Id: "p", DecisionId: "d1", Wait: approval, Verdict: verdict}
	}
	check := func() {
		assert.Equal(t, process.Applied, w.approver.outcome(d1(approve)))
		w.approver.refusal(d1(reject), codes.AlreadyExists, "ID_REUSED")
		w.user("dana", "demo", process.Approver).refusal(d1(approve), codes.FailedPrecondition, "ALREADY_DECIDED")
	}
	check()
	check()
	w.callBack(settled(w.maker.awaitWait("p", settlement)))
	w.maker.awaitEnd("p", process.Completed)
	check()
	assert.Len(t, w.maker.status("p").GetDecisions(), 3)
}

func TestDecideNeverStartsAProcess(t *testing.T) {
	w := up(t)
	w.approver.refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.NotFound, "NOT_FOUND")
	assert.Empty(t, w.maker.list(&pb.ListRequest{}))
}

func TestWithNoWorkerADecisionIsKeptAndBeatsItsDeadline(t *testing.T) {
	w := up(t)
	w.maker.pay("in-time", expiresIn(6*time.Second))
	w.maker.pay("too-late", expiresIn(6*time.Second))
	deadline := w.maker.awaitWait("too-late", approval).GetWait().GetDeadline().AsTime()
	w.maker.awaitWait("in-time", approval)
	resume := w.withoutWorker()

	res, err := w.approver.tryDecide("in-time", approval, approve)
	require.NoError(t, err)
	assert.Equal(t, process.Pending, res.GetOutcome())
	assert.True(t, res.GetStatus().GetStale())
	assert.Equal(t, []pb.Outcome{process.Pending}, outcomes(res.GetStatus()))

	// Both timers have fired when the worker comes back, so each arrives together with its decision.
	eventually(t, "the deadline has passed", func() bool { return time.Since(deadline) > process.EngineTimeout })
	late := &pb.DecideRequest{Id: "too-late", Wait: approval, Verdict: approve}
	_, err = w.approver.send(late)
	require.NoError(t, err)
	resume()

	w.keepHistory("decision-with-deadline", w.maker.awaitEnd("in-time", process.Completed))
	w.maker.awaitEnd("too-late", approvalExpired)
	w.approver.refusal(late, codes.FailedPrecondition, "DEADLINE_PASSED")
}

func TestEarlyApprovalIsHeldUntilItsWait(t *testing.T) {
	w := up(t)
	resume := w.withoutWorker()
	w.maker.pay("p", needsApproval)
	w.maker.pay("cancelled")
	_, err := w.approver.tryDecide("p", approval, approve)
	require.NoError(t, err)
	_, err = w.maker.tryDecide("cancelled", noWait, cancel)
	require.NoError(t, err)
	resume()

	s := w.maker.awaitEnd("p", process.Completed)
	assert.Equal(t, []pb.Outcome{process.Applied, process.Applied}, outcomes(s))
	w.keepHistory("approved-early", s)
	w.keepHistory("cancelled-before-reserve", w.maker.awaitEnd("cancelled", process.Cancelled))
	w.assertPaid()
}

func TestEarlyComplianceApprovalCountsOnlyForTheHitsItNames(t *testing.T) {
	w := up(t)
	early := func(id string, change func(*pb.Payment), clears ...string) *pb.DecideRequest {
		w.maker.pay(id, needsApproval, change)
		w.maker.awaitWait(id, approval)
		req := &pb.DecideRequest{Id: id, Wait: compliance, Verdict: approve, Clears: clears}
		require.Equal(t, process.Held, w.analyst.outcome(req))
		assert.Empty(t, w.maker.status(id).GetDecisions(), "a customer is not told of it")
		w.approver.decide(id, approval, approve)
		return req
	}

	named := early("named", sanctioned, sandbox.HitID)
	w.keepHistory("cleared-early", w.maker.awaitEnd("named", process.Completed))
	assert.Equal(t, process.Applied, w.analyst.outcome(named))

	clean := early("clean", to("Ada"), sandbox.HitID)
	w.keepHistory("unused-decision", w.maker.awaitEnd("clean", process.Completed))
	assert.Equal(t, pb.Outcome_OUTCOME_UNUSED, w.analyst.outcome(clean))

	for id, clears := range map[string][]string{"blank": nil, "other": {"someone-else"}} {
		req := early(id, to("Sanctioned "+id), clears...)
		w.maker.awaitWait(id, compliance)
		w.analyst.refusal(req, codes.FailedPrecondition, "HITS_NOT_CLEARED")
	}
}

func TestAnOperatorsWordIsNeverHeldAndNamesItsWait(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval, memo("sandbox:wrong-amount"))
	w.maker.awaitWait("p", approval)
	w.operator.refusal(&pb.DecideRequest{Id: "p", Wait: settlement, WaitId: "2", Verdict: approve}, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.approver.decide("p", approval, approve)

	failed := w.operator.awaitFailure("p", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	unnamed, mute, wrong := verdictOn(failed, approve), verdictOn(failed, approve), verdictOn(failed, approve)
	unnamed.WaitId, mute.Comment, wrong.WaitId = "", " ", "1"
	assert.Contains(t, w.operator.refusal(unnamed, codes.InvalidArgument, "INVALID_REQUEST"), "waitId")
	assert.Contains(t, w.operator.refusal(mute, codes.InvalidArgument, "INVALID_REQUEST"), "comment")
	w.operator.refusal(wrong, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.assertHeld()
}

func TestBadDecisionsNameTheirField(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval)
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
		code, body := w.approver.json(http.MethodPost, "/v1/orgs/demo/workflows/p:decide", strings.Replace(good, c.from, c.to, 1))
		assert.Equal(t, http.StatusBadRequest, code, body)
		assert.Equal(t, []string{c.field}, badFields(t, body), body)
	}
	assert.Empty(t, w.operator.status("p").GetDecisions())
}

func TestAFloodNeitherEndsAProcessNorBlocksItsRealDecision(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval)
	w.maker.awaitWait("p", approval)

	flooders := []*user{w.approver}
	for i := range 4 {
		flooders = append(flooders, w.user(fmt.Sprint("flooder", i), "demo", process.Approver))
	}
	concurrently(len(flooders), func(i int) {
		var err error
		for range process.MaxDecisionsPerActor + 5 {
			_, err = flooders[i].send(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: retry, Comment: strings.Repeat("x", 4000)})
		}
		assert.Equal(t, codes.ResourceExhausted, status.Code(err))
	})
	assert.Len(t, w.operator.status("p").GetDecisions(), process.MaxDecisions)

	w.approver.decide("p", approval, approve)
	s := w.operator.awaitEnd("p", process.Completed)
	assert.Len(t, s.GetDecisions(), process.MaxDecisions+2)
	assert.Less(t, w.history(s).Size(), 5<<20, "a tenth of Temporal's limit")
}

func TestLargePaymentsNeedTwoDistinctApprovers(t *testing.T) {
	w := up(t, withConfig(t, "approval: {twoApprovers: {EUR: 100}}"))
	dana, inbox := w.user("dana", "demo", process.Approver), &pb.ListRequest{Decidable: true}
	w.maker.pay("one", amount("99.99"), needsApproval)
	for _, id := range []string{"one", "two", "split"} {
		if id != "one" {
			w.maker.pay(id)
		}
		w.maker.awaitWait(id, approval)
		w.approver.decide(id, approval, approve)
	}
	w.maker.awaitEnd("one", process.Completed)

	assert.Equal(t, "1", w.maker.awaitWait("two", approval).GetWait().GetId())
	w.approver.refusal(&pb.DecideRequest{Id: "two", Wait: approval, Verdict: approve}, codes.PermissionDenied, "OWN_PROCESS")
	assert.Empty(t, w.approver.list(inbox))
	assert.Len(t, dana.list(inbox), 2)
	dana.decide("two", approval, approve)
	dana.decide("split", approval, reject)
	w.keepHistory("two-approvers", w.maker.awaitEnd("two", process.Completed))
	w.maker.awaitEnd("split", approvalRejected)
}
