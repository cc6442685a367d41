package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var verificationFailed = process.Rejected(pb.Reason_REASON_VERIFICATION_FAILED)

func verified(kind callback.Type, s *pb.Status) string {
	return fmt.Sprintf(`{"type": %q, "data": {"reference": %q}}`, kind, s.GetReference())
}

func assertNoAccount(u *testbed.User, id string) {
	u.World.T.Helper()
	code, _ := u.JSON(http.MethodGet, "/v1/orgs/"+u.Org+"/accounts/"+id, "")
	assert.Equal(u.World.T, http.StatusNotFound, code)
}

func TestACustomersWholeLife(t *testing.T) {
	w := testbed.Up(t)
	maker, approver := w.User("ann", "acme", process.Maker).In("acme"), w.User("ben", "acme", process.Approver).In("acme")
	code, body := maker.JSON(http.MethodPost, "/v1/orgs/acme/workflows", `{"id": "acme-gbp", "onboarding": {"account": "gbp", "currency": "GBP",
		"holder": {"name": "Acme Ltd", "country": "GB"}, "owners": [{"name": "Acme Holdings"}]}}`)
	require.Equal(t, http.StatusOK, code, body)
	opened := maker.AwaitEnd("acme-gbp", process.Completed)
	assert.Equal(t, "screen, verify, (verification), open account", testbed.Story(opened))
	maker.AssertBalance("gbp", "0.00", "0.00")
	w.KeepHistory("passed", opened)

	assert.Contains(t, w.MustSluice("sandbox", "fund", "--org", "acme", "--account", "gbp", "--amount", "500"), "500.00 GBP")
	w.KeepHistory("credited", maker.AwaitEnd(maker.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0], process.Completed))
	maker.AssertBalance("gbp", "500.00", "0.00")
	w.AssertBook("rail-gbp", "-500.00")

	maker.Pay("rent", func(p *pb.Payment) { p.Account, p.Amount = "gbp", &pb.Money{Value: "120", Currency: "GBP"} })
	maker.AwaitWait("rent", approval)
	maker.AssertBalance("gbp", "380.00", "120.00")
	approver.Decide("rent", approval, approve)
	maker.AwaitEnd("rent", process.Completed)
	maker.AssertBalance("gbp", "380.00", "0.00")
	w.AssertBook("rail-gbp", "-380.00")

	w.MustSluice("sandbox", "return", "rent", "--org", "acme")
	back := maker.AwaitEnd(maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	assert.Equal(t, "rent", back.GetReturn().GetPayment())
	assert.Equal(t, []string{back.GetId()}, maker.AwaitEnd("rent", returned).GetPayment().GetReturns())
	maker.AssertBalance("gbp", "500.00", "0.00")
	w.AssertBook("rail-gbp", "-500.00")
	w.KeepHistory("credited", back)
}

func TestOnboardingEndsWithoutAnAccount(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Start(testbed.Application("failed", "Unverified Ltd"))
	w.Maker.Start(testbed.Application("rejected", "Acme Ltd", "Clean Ltd", "Sanctioned Ltd"))
	w.Maker.Start(testbed.Application("cancelled", "Silent Ltd"))
	w.Maker.Start(testbed.Application("doubted", "Silent Ltd"))
	w.Maker.Start(testbed.Application("terminated", "Silent Ltd"))

	assert.Equal(t, "Sanctioned Ltd", w.Analyst.AwaitWait("rejected", compliance).GetOnboarding().GetHits()[0].GetScreened())
	assert.Empty(t, w.Maker.Status("rejected").GetOnboarding().GetHits())
	w.Analyst.Decide("rejected", compliance, reject)
	w.Maker.AwaitWait("cancelled", verification)
	w.Maker.Decide("cancelled", noWait, cancel)
	w.Maker.AwaitWait("doubted", verification)
	w.Analyst.Decide("doubted", verification, reject)
	w.Terminate(w.Maker.AwaitWait("terminated", verification))
	w.Operator.Resolve(w.Operator.AwaitWait("terminated", resolution), reject)

	for id, want := range map[string]process.Ending{
		"failed": verificationFailed, "rejected": complianceRejected, "cancelled": process.Cancelled, "doubted": verificationFailed,
		"terminated": process.Rejected(pb.Reason_REASON_TERMINATED),
	} {
		w.KeepHistory(id, w.Maker.AwaitEnd(id, want))
		assertNoAccount(w.Maker, id)
	}
}

func TestAnAnalystsQuestionJoinsTheOnboarding(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Start(testbed.Application("gbp", "Review Ltd"))
	w.Maker.AwaitWait("gbp", compliance)
	for _, question := range []string{"Who owns you?", "And them?"} {
		w.Analyst.Outcome(&pb.DecideRequest{Id: "gbp", Wait: compliance, Verdict: process.Ask, Question: question, Comment: "looks like a shell"})
		asked := w.Maker.AwaitWait("gbp", information)
		assert.Equal(t, []pb.Verdict{process.Answer}, asked.GetWait().GetAllowedVerdicts())
		assert.Contains(t, asked.String(), question)
		assert.NotContains(t, asked.String(), "shell")
		w.KillWorker()
		w.MustSluice("decide", "gbp", "answer", "--wait", "information", "--comment", "A trust")
		w.Maker.AwaitWait("gbp", compliance)
	}
	assert.Equal(t, "A trust", w.Analyst.Status("gbp").GetOnboarding().GetQuestions()[1].GetAnswer())
	assertNoAccount(w.Maker, "gbp")

	w.Analyst.Decide("gbp", compliance, approve)
	w.KeepHistory("questioned", w.Maker.AwaitEnd("gbp", process.Completed))
	w.Maker.AssertBalance("gbp", "0.00", "0.00")
}

func TestAnEarlyApprovalDoesNotCoverAReview(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Start(testbed.Application("gbp", "Silent Ltd"))
	s := w.Maker.AwaitWait("gbp", verification)
	early := &pb.DecideRequest{Id: "gbp", Wait: compliance, Verdict: approve}
	assert.Equal(t, process.Held, w.Analyst.Outcome(early))
	assert.Equal(t, http.StatusNotFound, w.CallBack(testbed.Settled(s)), "it is no transfer")
	assert.Equal(t, http.StatusOK, w.CallBack(verified(callback.VerificationReview, s)))
	w.Maker.AwaitWait("gbp", compliance)
	w.Analyst.Refusal(early, codes.FailedPrecondition, "HITS_NOT_CLEARED")
}

func TestSilenceExpiresAnOnboarding(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "deadlines: {verification: 5s, information: 100ms}"))
	w.Maker.Start(testbed.Application("partner", "Silent Ltd"))
	w.Maker.Start(testbed.Application("applicant", "Review Ltd"))
	w.Maker.AwaitWait("applicant", compliance)
	w.MustSluice("decide", "applicant", "ask", "--question", "Who owns you?")

	w.KeepHistory("verification-expired", w.Maker.AwaitEnd("partner", process.Rejected(pb.Reason_REASON_VERIFICATION_EXPIRED)))
	w.KeepHistory("information-expired", w.Maker.AwaitEnd("applicant", process.Rejected(pb.Reason_REASON_INFORMATION_EXPIRED)))
}

func TestTwoOnboardingsCannotOpenOneAccount(t *testing.T) {
	w := testbed.Up(t)
	rival := func(id string) *pb.StartRequest {
		req := testbed.Application("gbp", "Review Ltd")
		req.Id = id
		return req
	}
	ids := []string{"a", "b"}
	for _, id := range ids {
		w.Maker.Start(rival(id))
		w.Maker.AwaitWait(id, compliance)
	}
	testbed.Concurrently(2, func(i int) { _, _ = w.Analyst.TryDecide(ids[i], compliance, approve) })
	if w.Maker.Await("a", "it ends", process.Ended).GetState() == pb.State_STATE_COMPLETED {
		ids[0], ids[1] = ids[1], ids[0]
	}
	w.KeepHistory("account-exists", w.Maker.AwaitEnd(ids[0], process.Rejected(pb.Reason_REASON_ACCOUNT_EXISTS)))
	w.Maker.AwaitEnd(ids[1], process.Completed)

	_, err := w.Maker.TryStart(rival("c"))
	assert.Contains(t, testbed.RequireError(t, err, codes.InvalidArgument, "INVALID_REQUEST"), "already has an account")
	assert.Equal(t, pb.State_STATE_COMPLETED, w.Maker.Start(rival(ids[1])).GetState(), "the winner's Start can still be repeated")
}

func TestBadApplicationsNameTheirField(t *testing.T) {
	w := testbed.Up(t)
	const good = `{"id": "o", "onboarding": {"account": "gbp", "currency": "gbp", "holder": {"name": "Acme", "country": "gb"}, "owners": [{"name": "Al"}]}}`
	for _, c := range []struct{ from, to, field string }{
		{`"account": "gbp"`, `"account": "a b"`, "onboarding.account"},
		{`"currency": "gbp"`, `"currency": "pounds"`, "onboarding.currency"},
		{`"gb"`, `"Britain"`, "onboarding.holder.country"},
		{`"gb"`, `""`, "onboarding.holder.country"},
		{`"Al"`, `""`, "onboarding.owners[0].name"},
		{`"name": "Al"`, `"nam": "Al"`, "onboarding.owners[0].nam"},
		{`{"name": "Al"}`, strings.Repeat(`{"name": "Al"},`, 25) + `{"name": "Al"}`, "onboarding.owners"},
	} {
		code, body := w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows", strings.Replace(good, c.from, c.to, 1))
		assert.Equal(t, http.StatusBadRequest, code, body)
		assert.Equal(t, []string{c.field}, badFields(t, body), body)
	}
	w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows", good)
	assert.Contains(t, w.MustSluice("start", "onboarding", "o", "--account", "gbp", "--currency", "GBP", "--holder", "Acme", "--country", "GB",
		"--owner", "Al"), "Already started")
}

func TestANoCountsUntilTheAccountIsOpened(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Start(testbed.Application("partner", "Review Ltd"))
	w.Maker.Start(testbed.Application("analyst", "Review Ltd"))
	w.CallBack(verified(callback.VerificationFailed, w.Maker.AwaitWait("partner", compliance)))
	w.Maker.AwaitWait("analyst", compliance)
	w.Analyst.Outcome(&pb.DecideRequest{Id: "analyst", Wait: compliance, Verdict: process.Ask, Question: "Who owns you?"})
	w.Analyst.Decide("analyst", compliance, reject)
	w.KeepHistory("failed-after-review", w.Maker.AwaitEnd("partner", verificationFailed))
	w.KeepHistory("rejected-while-asked", w.Maker.AwaitEnd("analyst", complianceRejected))
}
