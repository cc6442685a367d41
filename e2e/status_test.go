package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestLongPollReturnsAtTheNextChange(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval, silent)
	before := w.maker.awaitWait("p", approval)
	poll := func(timeout time.Duration) *pb.Status {
		res, err := w.maker.api().GetStatus(w.maker.ctx(), &pb.GetStatusRequest{
			Org: "demo", Id: "p", AfterVersion: new(before.GetVersion()), Timeout: durationpb.New(timeout),
		})
		assert.NoError(t, err) //nolint:testifylint // this also runs outside the test's goroutine
		return res.GetStatus()
	}

	began := time.Now()
	assert.Equal(t, before.GetVersion(), poll(300*time.Millisecond).GetVersion())
	assert.GreaterOrEqual(t, time.Since(began), 300*time.Millisecond)

	changed := make(chan *pb.Status)
	go func() { changed <- poll(2 * time.Minute) }()
	w.approver.decide("p", approval, approve)
	select {
	case s := <-changed:
		assert.Greater(t, s.GetVersion(), before.GetVersion())
	case <-time.After(patience):
		require.FailNow(t, "the poll slept through the change")
	}
}

func TestEndedProcessIsReadWithoutEngineOrWorker(t *testing.T) {
	w := up(t)
	w.maker.pay("p")
	w.history(w.maker.awaitEnd("p", process.Completed))
	w.withoutEngine()
	s, err := w.maker.tryStatus("p")
	require.NoError(t, err)
	assert.Equal(t, pb.State_STATE_COMPLETED, s.GetState())
	assert.False(t, s.GetStale())
}

func TestTerminatedWorkflowNeverLooksHealthy(t *testing.T) {
	const terminated = pb.Reason_REASON_TERMINATED
	w := up(t)
	w.maker.pay("unsent", needsApproval)
	w.maker.pay("sent", silent)
	w.maker.pay("unwatched", silent)
	w.terminate(w.maker.awaitWait("unsent", approval))
	w.terminate(w.maker.awaitWait("sent", settlement))
	unwatched := w.maker.awaitWait("unwatched", settlement)
	w.terminate(unwatched)

	unsent := w.operator.status("unsent")
	require.Equal(t, terminated, unsent.GetReason(), "the very first read says so")
	assert.Equal(t, []pb.Verdict{reject}, unsent.GetWait().GetAllowedVerdicts(), "nothing was sent, so nothing can have left")
	w.approver.refusal(&pb.DecideRequest{Id: "unsent", Wait: approval, Verdict: approve}, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.terminate(unsent)
	w.operator.resolve(w.operator.awaitFailure("unsent", terminated), reject)
	w.keepHistory("terminated-released", w.maker.awaitEnd("unsent", process.Rejected(terminated)))

	w.operator.resolve(w.operator.awaitFailure("sent", terminated), approve)
	w.keepHistory("terminated-recorded", w.maker.awaitEnd("sent", process.Completed))

	eventually(t, "the sweep finds it", func() bool { return len(w.operator.list(&pb.ListRequest{State: pb.State_STATE_FAILED})) == 1 })
	assert.Equal(t, http.StatusOK, w.callBack(declined(unwatched)))
	w.maker.awaitEnd("unwatched", settlementDeclined)
	w.assertPaid()
}

func TestCancellationInTemporalMovesNoMoney(t *testing.T) {
	w := up(t)
	w.maker.pay("p", silent)
	s := w.maker.awaitWait("p", settlement)
	require.NoError(t, w.temporal().CancelWorkflow(t.Context(), process.WorkflowID(s), ""))
	w.maker.awaitWait("p", settlement)
	w.callBack(settled(s))
	w.maker.awaitEnd("p", process.Completed)
}

func TestListFiltersAndPages(t *testing.T) {
	w := up(t, withConfig(t, "accounts: [{org: other, id: eur, currency: EUR, opening: 500}]"))
	w.maker.pay("done")
	w.maker.pay("approval", needsApproval)
	inReview := w.maker.pay("compliance", sanctioned)
	w.user("zed", "other", process.Maker).in("other").pay("theirs", needsApproval)
	w.maker.awaitEnd("done", process.Completed)
	w.maker.awaitWait("approval", approval)
	w.maker.awaitWait("compliance", compliance)
	w.operator.in("other").awaitWait("theirs", approval)

	all, hour := []string{"compliance", "approval", "done"}, durationpb.New(time.Hour)
	assert.Equal(t, all, w.maker.list(&pb.ListRequest{}))
	assert.Equal(t, all, w.maker.list(&pb.ListRequest{Kind: pb.Kind_KIND_PAYMENT, NewerThan: hour, OlderThan: durationpb.New(time.Millisecond)}))
	assert.Empty(t, w.maker.list(&pb.ListRequest{Kind: pb.Kind_KIND_ONBOARDING}))
	assert.Empty(t, w.maker.list(&pb.ListRequest{OlderThan: hour}))
	assert.Empty(t, w.maker.list(&pb.ListRequest{NewerThan: durationpb.New(time.Microsecond)}))
	assert.Equal(t, []string{"done"}, w.maker.list(&pb.ListRequest{State: pb.State_STATE_COMPLETED}))
	assert.Equal(t, []string{"compliance"}, w.maker.list(&pb.ListRequest{Reference: inReview.GetReference()}))
	assert.Equal(t, []string{"theirs", "approval"}, w.operator.in("-").list(&pb.ListRequest{Wait: approval}))
	assert.Equal(t, []string{"compliance"}, w.analyst.in("-").list(&pb.ListRequest{Decidable: true}))
	assert.Empty(t, w.analyst.list(&pb.ListRequest{Decidable: true, Wait: approval}))
	assert.Empty(t, w.maker.list(&pb.ListRequest{Decidable: true}))

	type page struct {
		Statuses      []struct{ ID string }
		NextPageToken string
	}
	_, body := w.maker.json(http.MethodGet, "/v1/orgs/demo/workflows?pageSize=2", "")
	first := decodeJSON[page](t, body)
	_, body = w.maker.json(http.MethodGet, "/v1/orgs/demo/workflows?pageSize=2&pageToken="+first.NextPageToken, "")
	second := decodeJSON[page](t, body)
	assert.Equal(t, "[{compliance} {approval}] [{done}]", fmt.Sprint(first.Statuses, second.Statuses))
	assert.Empty(t, second.NextPageToken)
}

func TestAccountsAndEntriesPage(t *testing.T) {
	w := up(t)
	w.maker.pay("p")
	w.maker.awaitEnd("p", process.Completed)
	accounts := pb.NewAccountServiceClient(w.conn)

	var seen []string
	for page := (&pb.ListAccountsResponse{}); len(seen) == 0 || page.GetNextPageToken() != ""; {
		var err error
		page, err = accounts.ListAccounts(w.maker.ctx(), &pb.ListAccountsRequest{Org: "demo", PageSize: 2, PageToken: page.GetNextPageToken()})
		require.NoError(t, err)
		for _, a := range page.GetAccounts() {
			seen = append(seen, a.GetId()+" "+a.GetAvailable().GetValue())
		}
	}
	assert.Equal(t, []string{"eur 999900.00", "jpy 100000000", "usd 1000000.00"}, seen)

	seen = nil
	for page := (&pb.ListEntriesResponse{}); len(seen) == 0 || page.GetNextPageToken() != ""; {
		var err error
		page, err = accounts.ListEntries(w.maker.ctx(), &pb.ListEntriesRequest{Org: "demo", Id: "eur", PageSize: 2, PageToken: page.GetNextPageToken()})
		require.NoError(t, err)
		for _, e := range page.GetEntries() {
			seen = append(seen, process.Word(e.GetKind())+" "+e.GetHeldChange().GetValue())
		}
	}
	assert.Equal(t, []string{"post -100.00", "hold 100.00", "opening 0.00"}, seen)
}
