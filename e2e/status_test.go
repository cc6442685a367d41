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
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestLongPollReturnsAtTheNextChange(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval, silent)
	before := w.Maker.AwaitWait("p", approval)
	poll := func(timeout time.Duration) *pb.Status {
		res, err := w.Maker.API().GetStatus(w.Maker.Ctx(), &pb.GetStatusRequest{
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
	w.Approver.Decide("p", approval, approve)
	select {
	case s := <-changed:
		assert.Greater(t, s.GetVersion(), before.GetVersion())
	case <-time.After(testbed.Patience):
		require.FailNow(t, "the poll slept through the change")
	}
}

func TestEndedProcessIsReadWithoutEngineOrWorker(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p")
	w.History(w.Maker.AwaitEnd("p", process.Completed))
	w.WithoutEngine()
	s, err := w.Maker.TryStatus("p")
	require.NoError(t, err)
	assert.Equal(t, pb.State_STATE_COMPLETED, s.GetState())
	assert.False(t, s.GetStale())
}

func TestTerminatedWorkflowNeverLooksHealthy(t *testing.T) {
	const terminated = pb.Reason_REASON_TERMINATED
	w := testbed.Up(t)
	w.Maker.Pay("unsent", testbed.NeedsApproval)
	w.Maker.Pay("sent", silent)
	w.Maker.Pay("unwatched", silentAbout("unwatched"))
	w.Terminate(w.Maker.AwaitWait("unsent", approval))
	w.Terminate(w.Maker.AwaitWait("sent", settlement))
	unwatched := w.Maker.AwaitWait("unwatched", settlement)
	w.Terminate(unwatched)

	unsent := w.Operator.Status("unsent")
	require.Equal(t, terminated, unsent.GetReason(), "the very first read says so")
	assert.Equal(t, []pb.Verdict{reject}, unsent.GetWait().GetAllowedVerdicts(), "nothing was sent, so nothing can have left")
	w.Approver.Refusal(&pb.DecideRequest{Id: "unsent", Wait: approval, Verdict: approve}, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.Terminate(unsent)
	w.Operator.Resolve(w.Operator.AwaitFailure("unsent", terminated), reject)
	w.KeepHistory("terminated-released", w.Maker.AwaitEnd("unsent", process.Rejected(terminated)))

	w.Operator.Resolve(w.Operator.AwaitFailure("sent", terminated), approve)
	w.KeepHistory("terminated-recorded", w.Maker.AwaitEnd("sent", process.Completed))

	testbed.Eventually(t, "the sweep finds it", func() bool { return len(w.Operator.List(&pb.ListRequest{State: pb.State_STATE_FAILED})) == 1 })
	assert.Equal(t, http.StatusOK, w.CallBack(testbed.Declined(unwatched)))
	w.Maker.AwaitEnd("unwatched", settlementDeclined)
	w.AssertPaid()
}

func TestCancellationInTemporalMovesNoMoney(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", silent)
	s := w.Maker.AwaitWait("p", settlement)
	require.NoError(t, w.Temporal().CancelWorkflow(t.Context(), process.WorkflowID(s), ""))
	w.Maker.AwaitWait("p", settlement)
	w.CallBack(testbed.Settled(s))
	w.Maker.AwaitEnd("p", process.Completed)
}

func TestListFiltersAndPages(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "accounts: [{org: other, id: eur, currency: EUR, opening: 500}]"))
	w.Maker.Pay("done")
	w.Maker.Pay("approval", testbed.NeedsApproval)
	inReview := w.Maker.Pay("compliance", testbed.Sanctioned)
	w.User("zed", "other", process.Maker).In("other").Pay("theirs", testbed.NeedsApproval)
	w.Maker.AwaitEnd("done", process.Completed)
	w.Maker.AwaitWait("approval", approval)
	w.Maker.AwaitWait("compliance", compliance)
	w.Operator.In("other").AwaitWait("theirs", approval)

	all, hour := []string{"compliance", "approval", "done"}, durationpb.New(time.Hour)
	assert.Equal(t, all, w.Maker.List(&pb.ListRequest{}))
	assert.Equal(t, all, w.Maker.List(&pb.ListRequest{Kind: pb.Kind_KIND_PAYMENT, NewerThan: hour, OlderThan: durationpb.New(time.Millisecond)}))
	assert.Empty(t, w.Maker.List(&pb.ListRequest{Kind: pb.Kind_KIND_ONBOARDING}))
	assert.Empty(t, w.Maker.List(&pb.ListRequest{OlderThan: hour}))
	assert.Empty(t, w.Maker.List(&pb.ListRequest{NewerThan: durationpb.New(time.Microsecond)}))
	assert.Equal(t, []string{"done"}, w.Maker.List(&pb.ListRequest{State: pb.State_STATE_COMPLETED}))
	assert.Equal(t, []string{"compliance"}, w.Maker.List(&pb.ListRequest{Reference: inReview.GetReference()}))
	assert.Equal(t, []string{"theirs", "approval"}, w.Operator.In("-").List(&pb.ListRequest{Wait: approval}))
	assert.Equal(t, []string{"compliance"}, w.Analyst.In("-").List(&pb.ListRequest{Decidable: true}))
	assert.Empty(t, w.Analyst.List(&pb.ListRequest{Decidable: true, Wait: approval}))
	assert.Empty(t, w.Maker.List(&pb.ListRequest{Decidable: true}))
	assertOldestFirst(t, w.Maker, "done", "approval", "compliance")
	assert.Equal(t, []string{"demo"}, orgsOf(t, w.Maker))
	assert.Equal(t, []string{"demo", "other", "platform"}, orgsOf(t, w.Operator))

	type page struct {
		Statuses      []struct{ ID string }
		NextPageToken string
	}
	_, body := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows?pageSize=2", "")
	first := testbed.DecodeJSON[page](t, body)
	_, body = w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows?pageSize=2&pageToken="+first.NextPageToken, "")
	second := testbed.DecodeJSON[page](t, body)
	assert.Equal(t, "[{compliance} {approval}] [{done}]", fmt.Sprint(first.Statuses, second.Statuses))
	assert.Empty(t, second.NextPageToken)
}

func TestAccountsAndEntriesPage(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p")
	w.Maker.AwaitEnd("p", process.Completed)
	accounts := pb.NewAccountServiceClient(w.Conn)

	var seen []string
	for page := (&pb.ListAccountsResponse{}); len(seen) == 0 || page.GetNextPageToken() != ""; {
		var err error
		page, err = accounts.ListAccounts(w.Maker.Ctx(), &pb.ListAccountsRequest{Org: "demo", PageSize: 2, PageToken: page.GetNextPageToken()})
		require.NoError(t, err)
		for _, a := range page.GetAccounts() {
			seen = append(seen, a.GetId()+" "+a.GetAvailable().GetValue())
		}
	}
	assert.Equal(t, []string{"eur 999900.00", "jpy 100000000", "usd 1000000.00"}, seen)

	seen = nil
	for page := (&pb.ListEntriesResponse{}); len(seen) == 0 || page.GetNextPageToken() != ""; {
		var err error
		page, err = accounts.ListEntries(w.Maker.Ctx(), &pb.ListEntriesRequest{Org: "demo", Id: "eur", PageSize: 2, PageToken: page.GetNextPageToken()})
		require.NoError(t, err)
		for _, e := range page.GetEntries() {
			seen = append(seen, process.Word(e.GetKind())+" "+e.GetHeldChange().GetValue())
		}
	}
	assert.Equal(t, []string{"post -100.00", "hold 100.00", "opening 0.00"}, seen)
}
