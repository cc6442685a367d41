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
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var verificationFailed = process.Rejected(pb.Reason_REASON_VERIFICATION_FAILED)

// application asks for a GBP account with the same id as the process.
func application(id, holder string, owners ...string) *pb.StartRequest {
	o := &pb.Onboarding{Account: id, Currency: "GBP", Holder: &pb.Party{Name: holder, Country: "GB"}}
	for _, owner := range owners {
		o.Owners = append(o.Owners, &pb.Party{Name: owner})
	}
	return &pb.StartRequest{Id: id, Process: &pb.StartRequest_Onboarding{Onboarding: o}}
}

func verified(kind callback.Type, s *pb.Status) string {
	return fmt.Sprintf(`{"type": %q, "data": {"reference": %q}}`, kind, s.GetReference())
}

func (u *user) assertNoAccount(id string) {
	u.w.t.Helper()
	code, _ := u.json(http.MethodGet, "/v1/orgs/"+u.org+"/accounts/"+id, "")
	assert.Equal(u.w.t, http.StatusNotFound, code)
}

func TestACustomersWholeLife(t *testing.T) {
	w := up(t)
	maker, approver := w.user("ann", "acme", process.Maker).in("acme"), w.user("ben", "acme", process.Approver).in("acme")
	code, body := maker.json(http.MethodPost, "/v1/orgs/acme/workflows", `{"id": "acme-gbp", "onboarding": {"account": "gbp", "currency": "GBP",
		"holder": {"name": "Acme Ltd", "country": "GB"}, "owners": [{"name": "Acme Holdings"}]}}`)
	require.Equal(t, http.StatusOK, code, body)
	opened := maker.awaitEnd("acme-gbp", process.Completed)
	assert.Equal(t, "screen, verify, (verification), open account", story(opened))
	maker.assertBalance("gbp", "0.00", "0.00")
	w.keepHistory("passed", opened)

	assert.Contains(t, w.mustSluice("sandbox", "fund", "--org", "acme", "--account", "gbp", "--amount", "500"), "500.00 GBP")
	w.keepHistory("credited", maker.awaitEnd(maker.awaitAll(pb.Kind_KIND_PAY_IN, 1)[0], process.Completed))
	maker.assertBalance("gbp", "500.00", "0.00")
	w.assertBook("rail-gbp", "-500.00")

	maker.pay("rent", func(p *pb.Payment) { p.Account, p.Amount = "gbp", &pb.Money{Value: "120", Currency: "GBP"} })
	maker.awaitWait("rent", approval)
	maker.assertBalance("gbp", "380.00", "120.00")
	approver.decide("rent", approval, approve)
	maker.awaitEnd("rent", process.Completed)
	maker.assertBalance("gbp", "380.00", "0.00")
	w.assertBook("rail-gbp", "-380.00")

	w.mustSluice("sandbox", "return", "rent", "--org", "acme")
	back := maker.awaitEnd(maker.awaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	assert.Equal(t, "rent", back.GetReturn().GetPayment())
	assert.Equal(t, []string{back.GetId()}, maker.awaitEnd("rent", returned).GetPayment().GetReturns())
	maker.assertBalance("gbp", "500.00", "0.00")
	w.assertBook("rail-gbp", "-500.00")
	w.keepHistory("credited", back)
}

func TestOnboardingEndsWithoutAnAccount(t *testing.T) {
	w := up(t)
	w.maker.start(application("failed", "Unverified Ltd"))
	w.maker.start(application("rejected", "Acme Ltd", "Clean Ltd", "Sanctioned Ltd"))
	w.maker.start(application("cancelled", "Silent Ltd"))
	w.maker.start(application("doubted", "Silent Ltd"))
	w.maker.start(application("terminated", "Silent Ltd"))

	assert.Equal(t, "Sanctioned Ltd", w.analyst.awaitWait("rejected", compliance).GetOnboarding().GetHits()[0].GetScreened())
	assert.Empty(t, w.maker.status("rejected").GetOnboarding().GetHits())
	w.analyst.decide("rejected", compliance, reject)
	w.maker.awaitWait("cancelled", verification)
	w.maker.decide("cancelled", noWait, cancel)
	w.maker.awaitWait("doubted", verification)
	w.analyst.decide("doubted", verification, reject)
	w.terminate(w.maker.awaitWait("terminated", verification))
	w.operator.resolve(w.operator.awaitWait("terminated", resolution), reject)

	for id, want := range map[string]process.Ending{
		"failed": verificationFailed, "rejected": complianceRejected, "cancelled": process.Cancelled, "doubted": verificationFailed,
		"terminated": process.Rejected(pb.Reason_REASON_TERMINATED),
	} {
		w.keepHistory(id, w.maker.awaitEnd(id, want))
		w.maker.assertNoAccount(id)
	}
}

func TestAnAnalystsQuestionJoinsTheOnboarding(t *testing.T) {
	w := up(t)
	w.maker.start(application("gbp", "Review Ltd"))
	w.maker.awaitWait("gbp", compliance)
	for _, question := range []string{"Who owns you?", "And them?"} {
		w.analyst.outcome(&pb.DecideRequest{Id: "gbp", Wait: compliance, Verdict: process.Ask, Question: question, Comment: "looks like a shell"})
		asked := w.maker.awaitWait("gbp", information)
		assert.Equal(t, []pb.Verdict{process.Answer}, asked.GetWait().GetAllowedVerdicts())
		assert.Contains(t, asked.String(), question)
		assert.NotContains(t, asked.String(), "shell")
		w.killWorker()
		w.mustSluice("decide", "gbp", "answer", "--wait", "information", "--comment", "A trust")
		w.maker.awaitWait("gbp", compliance)
	}
	assert.Equal(t, "A trust", w.analyst.status("gbp").GetOnboarding().GetQuestions()[1].GetAnswer())
	w.maker.assertNoAccount("gbp")

	w.analyst.decide("gbp", compliance, approve)
	w.keepHistory("questioned", w.maker.awaitEnd("gbp", process.Completed))
	w.maker.assertBalance("gbp", "0.00", "0.00")
}

func TestAnEarlyApprovalDoesNotCoverAReview(t *testing.T) {
	w := up(t)
	w.maker.start(application("gbp", "Silent Ltd"))
	s := w.maker.awaitWait("gbp", verification)
	early := &pb.DecideRequest{Id: "gbp", Wait: compliance, Verdict: approve}
	assert.Equal(t, process.Held, w.analyst.outcome(early))
	assert.Equal(t, http.StatusNotFound, w.callBack(settled(s)), "it is no transfer")
	assert.Equal(t, http.StatusOK, w.callBack(verified(callback.VerificationReview, s)))
	w.maker.awaitWait("gbp", compliance)
	w.analyst.refusal(early, codes.FailedPrecondition, "HITS_NOT_CLEARED")
}

func TestSilenceExpiresAnOnboarding(t *testing.T) {
	w := up(t, withConfig(t, "deadlines: {verification: 5s, information: 100ms}"))
	w.maker.start(application("partner", "Silent Ltd"))
	w.maker.start(application("applicant", "Review Ltd"))
	w.maker.awaitWait("applicant", compliance)
	w.mustSluice("decide", "applicant", "ask", "--question", "Who owns you?")

	w.keepHistory("verification-expired", w.maker.awaitEnd("partner", process.Rejected(pb.Reason_REASON_VERIFICATION_EXPIRED)))
	w.keepHistory("information-expired", w.maker.awaitEnd("applicant", process.Rejected(pb.Reason_REASON_INFORMATION_EXPIRED)))
}

func TestTwoOnboardingsCannotOpenOneAccount(t *testing.T) {
	w := up(t)
	rival := func(id string) *pb.StartRequest {
		req := application("gbp", "Review Ltd")
		req.Id = id
		return req
	}
	ids := []string{"a", "b"}
	for _, id := range ids {
		w.maker.start(rival(id))
		w.maker.awaitWait(id, compliance)
	}
	concurrently(2, func(i int) { _, _ = w.analyst.tryDecide(ids[i], compliance, approve) })
	if w.maker.await("a", "it ends", process.Ended).GetState() == pb.State_STATE_COMPLETED {
		ids[0], ids[1] = ids[1], ids[0]
	}
	w.keepHistory("account-exists", w.maker.awaitEnd(ids[0], process.Rejected(pb.Reason_REASON_ACCOUNT_EXISTS)))
	w.maker.awaitEnd(ids[1], process.Completed)

	_, err := w.maker.tryStart(rival("c"))
	assert.Contains(t, requireError(t, err, codes.InvalidArgument, "INVALID_REQUEST"), "already has an account")
	assert.Equal(t, pb.State_STATE_COMPLETED, w.maker.start(rival(ids[1])).GetState(), "the winner's Start can still be repeated")
}

func TestBadApplicationsNameTheirField(t *testing.T) {
	w := up(t)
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
		code, body := w.maker.json(http.MethodPost, "/v1/orgs/demo/workflows", strings.Replace(good, c.from, c.to, 1))
		assert.Equal(t, http.StatusBadRequest, code, body)
		assert.Equal(t, []string{c.field}, badFields(t, body), body)
	}
	w.maker.json(http.MethodPost, "/v1/orgs/demo/workflows", good)
	assert.Contains(t, w.mustSluice("start", "onboarding", "o", "--account", "gbp", "--currency", "GBP", "--holder", "Acme", "--country", "GB",
		"--owner", "Al"), "Already started")
}

func TestANoCountsUntilTheAccountIsOpened(t *testing.T) {
	w := up(t)
	w.maker.start(application("partner", "Review Ltd"))
	w.maker.start(application("analyst", "Review Ltd"))
	w.callBack(verified(callback.VerificationFailed, w.maker.awaitWait("partner", compliance)))
	w.maker.awaitWait("analyst", compliance)
	w.analyst.outcome(&pb.DecideRequest{Id: "analyst", Wait: compliance, Verdict: process.Ask, Question: "Who owns you?"})
	w.analyst.decide("analyst", compliance, reject)
	w.keepHistory("failed-after-review", w.maker.awaitEnd("partner", verificationFailed))
	w.keepHistory("rejected-while-asked", w.maker.awaitEnd("analyst", complianceRejected))
}
