package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
)

// slowPartner finds every name clean and takes every transfer, but answers one path only once it is let go.
type slowPartner struct {
	URL     string
	reached atomic.Bool
	letGo   func()
}

func newSlowPartner(t *testing.T, slow, state string) *slowPartner {
	t.Helper()
	free := make(chan struct{})
	p := &slowPartner{letGo: sync.OnceFunc(func() { close(free) })}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == slow {
			p.reached.Store(true)
			<-free
		}
		switch r.URL.Path {
		case "/transfers":
			fmt.Fprintf(w, `{"state": %q, %s`, state, body[1:])
		case "/match/sanctions":
			fmt.Fprint(w, noHits)
		default:
			// Each send follows a look-up.
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(func() { p.letGo(); web.Close() })
	p.URL = web.URL
	return p
}

func upWithSlowRail(t *testing.T, state string) (w *testbed.World, bank *slowPartner, secret string) {
	t.Helper()
	bank, secret = newSlowPartner(t, "/transfers", state), signing.NewSecret()
	return testbed.Up(t, testbed.WithConfig(t, fmt.Sprintf(`
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}]
screening: {url: %[1]q}
partners: {bank: {secrets: [%[2]s], url: %[1]q, currencies: [EUR], keyLife: 30m}}`, bank.URL, secret))), bank, secret
}

func TestACancellationDuringASlowScreeningStopsThePayment(t *testing.T) {
	screener := newSlowPartner(t, "/match/sanctions", "")
	w := testbed.Up(t, testbed.WithConfig(t, "screening: {url: "+screener.URL+"}"))
	w.Maker.Pay("p")
	testbed.Eventually(t, "the screener is called", screener.reached.Load)
	w.Maker.Decide("p", noWait, cancel)
	screener.letGo()

	s := w.Maker.AwaitEnd("p", process.Cancelled)
	assert.Equal(t, "reserve, screen, release", testbed.Story(s))
	assert.Empty(t, w.Transfers())
	w.AssertUntouched()
	w.KeepHistory("cancelled-during-express", s)
}

func TestASlowRailShowsAsASubmissionThatCannotBeCancelled(t *testing.T) {
	w, bank, _ := upWithSlowRail(t, "settled")
	w.Maker.Pay("p")
	testbed.Eventually(t, "the bank is called", bank.reached.Load)
	s := w.Maker.Await("p", "it shows as submitted", func(s *pb.Status) bool { return !s.GetCancellable() })
	assert.Equal(t, "reserve, screen, submit", testbed.Story(s))

	late := &pb.DecideRequest{Id: "p", Verdict: cancel}
	res, _ := w.Maker.Send(late)
	assert.NotEqual(t, process.Applied, res.GetOutcome())
	bank.letGo()
	w.Maker.Refusal(late, codes.FailedPrecondition, "NOT_CANCELLABLE")
	w.KeepHistory("cancelled-too-late", w.Maker.AwaitEnd("p", process.Completed))
	w.AssertPaid()
}

func TestAnOperatorsWordDuringASlowSendIsNotHeldForTheSettlement(t *testing.T) {
	w, bank, _ := upWithSlowRail(t, "pending")
	w.Maker.Pay("p")
	testbed.Eventually(t, "the bank is called", bank.reached.Load)
	guess := &pb.DecideRequest{Id: "p", Wait: settlement, WaitId: "1", Verdict: reject, Comment: "asked the bank"}
	res, _ := w.Operator.Send(guess)
	assert.NotEqual(t, process.Applied, res.GetOutcome())
	bank.letGo()
	w.Operator.Refusal(guess, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	assert.Equal(t, "1", w.Operator.AwaitWait("p", settlement).GetWait().GetId())
	w.AssertHeld()
}

func TestAResetToBeforeTheSendReleasesNothing(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", silent)
	s := w.Maker.AwaitWait("p", settlement)
	w.Maker.Refusal(&pb.DecideRequest{Id: "p", Verdict: cancel}, codes.FailedPrecondition, "NOT_CANCELLABLE")

	// Temporal gives the new run the cancellation again, now before its first step.
	const firstTaskCompleted = 4
	_, err := w.Temporal().ResetWorkflowExecution(t.Context(), &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: client.DefaultNamespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: process.WorkflowID(s)},
		WorkflowTaskFinishEventId: firstTaskCompleted,
	})
	require.NoError(t, err)
	temporal := w.Engine()
	testbed.Eventually(t, "the new run has tried to release", func() bool {
		live, _ := temporal.Query(t.Context(), s)
		return live.GetWait() != nil && testbed.Story(live) == "reserve, release, look up, (settlement)"
	})
	w.AssertHeld()
	assert.Equal(t, http.StatusOK, w.CallBack(testbed.Settled(s)))
	testbed.Eventually(t, "it completes", func() bool { return len(w.Maker.List(&pb.ListRequest{State: pb.State_STATE_COMPLETED})) == 1 })
	w.AssertPaid()
	assert.Len(t, w.Transfers(), 1)
}

func TestASettlementThatOvertakesADeclineKeepsTheMoneyGone(t *testing.T) {
	w, bank, secret := upWithSlowRail(t, "declined")
	s := w.Maker.Pay("p")
	testbed.Eventually(t, "the bank is called", bank.reached.Load)
	assert.Equal(t, http.StatusOK, w.CallBackAs("bank", secret, "e1", testbed.Settled(s)))
	bank.letGo()
	w.KeepHistory("settled-before-a-decline", w.Maker.AwaitEnd("p", process.Completed))
	w.AssertPaid()
}
