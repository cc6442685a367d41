package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
)

func directTo(s *pb.Status, account string) *pb.DecideRequest {
	req := testbed.VerdictOn(s, approve)
	req.Account = account
	return req
}

func TestAPayInIsCreditedOnceHoweverOftenItIsReported(t *testing.T) {
	w := testbed.Up(t)
	testbed.Concurrently(10, func(int) { assert.Equal(t, http.StatusOK, w.CallBack(testbed.Received("a/b c", "demo", "eur", "Ada"))) })
	s := w.Maker.AwaitEnd(w.Maker.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0], process.Completed)
	w.History(s)
	w.Forget(s)

	assert.Equal(t, http.StatusOK, w.CallBack(testbed.Received("a/b c", "demo", "eur", "Ada")))
	assert.Equal(t, http.StatusConflict, w.CallBack(testbed.Received("a/b c", "other", "eur", "Ada")))
	assert.Equal(t, http.StatusBadRequest, w.CallBack(testbed.Received("", "demo", "eur", "Ada")))
	w.Operator.In("-").AwaitAll(pb.Kind_KIND_PAY_IN, 1)
	w.Maker.AssertBalance("eur", "1000100.00", "0.00")
	code, _ := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows/"+s.GetId(), "")
	assert.Equal(t, http.StatusOK, code)
}

func TestOnlyARailReportsMoney(t *testing.T) {
	secret := signing.NewSecret()
	w := testbed.Up(t, testbed.WithConfig(t, fmt.Sprintf("partners: {other: {secrets: [%s]}}", secret)))
	assert.Equal(t, http.StatusForbidden, w.CallBackAs("other", secret, "e1", testbed.Received("1", "demo", "eur", "Ada")))
	assert.Empty(t, w.Operator.In("-").List(&pb.ListRequest{}))
}

func TestAPayInWaitsInSuspenseForCompliance(t *testing.T) {
	w := testbed.Up(t)
	blocked, cleared, unnamed := w.PayIn("1", "eur", "Sanctioned One"), w.PayIn("2", "eur", "Sanctioned Two"), w.PayIn("3", "eur", "-")
	for _, id := range []string{blocked, cleared, unnamed} {
		assert.Empty(t, w.Maker.AwaitWait(id, compliance).GetPayIn().GetHits())
	}
	w.AssertUntouched()
	w.Operator.In("platform").AssertBalance("suspense-eur", "0.00", "300.00")
	w.Maker.Refusal(&pb.DecideRequest{Id: blocked, Verdict: cancel}, codes.FailedPrecondition, "NOT_CANCELLABLE")

	w.Analyst.Decide(blocked, compliance, reject)
	w.Analyst.Decide(cleared, compliance, approve)
	w.Terminate(w.Maker.Status(unnamed))
	w.Operator.Resolve(w.Operator.AwaitFailure(unnamed, pb.Reason_REASON_TERMINATED), retry)
	w.Maker.AwaitWait(unnamed, compliance)
	w.Analyst.Decide(unnamed, compliance, approve)

	w.KeepHistory("blocked", w.Maker.AwaitEnd(blocked, complianceRejected))
	w.KeepHistory("cleared", w.Maker.AwaitEnd(cleared, process.Completed))
	w.KeepHistory("terminated", w.Maker.AwaitEnd(unnamed, process.Completed))
	w.Maker.AssertBalance("eur", "1000200.00", "0.00")
	w.AssertBook("suspense-eur", "0.00")
	w.AssertBook("blocked-eur", "100.00")
	assert.Equal(t, string(ledger.Blocked), correct(w, "c", "platform/blocked-eur", "demo/eur").GetCase().GetCorrectionRefused())
}

func TestAnOperatorDirectsWhatNoAccountCanTake(t *testing.T) {
	w := testbed.Up(t)
	unknown, foreign := w.PayIn("1", "nope", "Ada"), w.PayIn("2", "usd", "Ada")
	require.Equal(t, http.StatusOK, w.CallBack(testbed.Received("3", "no such org", "eur", "Ada")))
	stray := w.Operator.In("platform").AwaitFailure("in~sandbox~3", pb.Reason_REASON_ACCOUNT_UNKNOWN)
	first := w.Operator.AwaitFailure(unknown, pb.Reason_REASON_ACCOUNT_UNKNOWN)
	w.Operator.Resolve(w.Operator.AwaitFailure(foreign, pb.Reason_REASON_CURRENCY_MISMATCH), reject)
	w.KeepHistory("left-in-suspense", w.Maker.AwaitEnd(foreign, process.Rejected(pb.Reason_REASON_LEFT_IN_SUSPENSE)))
	w.Operator.In("platform").AssertBalance("suspense-eur", "100.00", "200.00")
	assert.True(t, process.Ended(correct(w, "sent-back", "platform/suspense-eur", "platform/rail-eur")))
	assert.Equal(t, "insufficient funds", correct(w, "twice", "platform/suspense-eur", "demo/eur").GetCase().GetCorrectionRefused(),
		"what is left belongs to open pay-ins")

	for account, why := range map[string]string{
		"demo/jpy": "demo/jpy holds JPY, and the amount is in EUR", "platform/capital-eur": "must be a customer's account",
		"demo/eurr": `org demo has no account "eurr"`, "": `org demo has no account "nope"`,
	} {
		assert.Equal(t, "account: "+why, w.Operator.Refusal(directTo(first, account), codes.InvalidArgument, "INVALID_REQUEST"))
	}
	assert.Empty(t, w.Operator.Status(unknown).GetDecisions())
	directing := directTo(first, "demo/eur")
	directing.DecisionId = "once"
	for range 2 {
		assert.Equal(t, process.Applied, w.Operator.Outcome(directing))
	}
	w.MustSluice("decide", stray.GetId(), "approve", "--org", "platform", "--wait-id", "1", "--account", "demo/eur", "--comment", "theirs")

	w.KeepHistory("directed", w.Maker.AwaitEnd(unknown, process.Completed))
	w.Operator.In("platform").AwaitEnd(stray.GetId(), process.Completed)
	w.Maker.AssertBalance("eur", "1000200.00", "0.00")
	w.AssertBook("suspense-eur", "0.00")
}
