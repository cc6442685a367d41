package e2e

import (
	"cmp"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestNoNameOrSecretReachesTheEngineALogOrAMetric(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval, testbed.Sanctioned, testbed.Memo("Invoice 1042 sandbox:timeout"))
	w.Maker.AwaitWait("p", approval)
	w.Approver.Outcome(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve, Comment: "looks right"})
	w.Maker.AwaitWait("p", compliance)
	w.Analyst.Decide("p", compliance, approve)
	w.History(w.Maker.AwaitEnd("p", process.Completed))
	w.Maker.AwaitEnd(w.Maker.Start(testbed.Application("gbp", "Acme Ltd")).GetId(), process.Completed)
	w.Maker.AwaitEnd(w.PayIn("1", "eur", "Generous Aunt"), process.Completed)

	read := func(names ...string) (all string) {
		for _, name := range names {
			content, err := os.ReadFile(w.File(name))
			require.NoError(t, err)
			all += string(content)
		}
		return all
	}
	stored, ours := read("engine.db", "engine.db-wal"), read("sluice.db", "sluice.db-wal")
	_, logged, _ := strings.Cut(w.Up.Printed.String(), "--watch")
	told := read("engine.log") + logged + scrape(t, w.MetricsURL, w.WorkerMetricsURL)
	// A failing assert.Contains would print whole databases.
	has := strings.Contains
	require.True(t, has(stored, "demo/p"), "the search would find plain text")
	for _, private := range []string{"Sanctioned Trading", "FR1420041010", "Invoice 1042", "looks right", "Acme Ltd", "Generous Aunt", "alice", "carol"} {
		assert.True(t, has(ours, private), "%s is in the record", private)
		assert.False(t, has(stored+told, private), private)
	}
	c, err := w.Dir.Config()
	require.NoError(t, err)
	for _, secret := range []string{w.CallbackSecret, string(c.Auth.Secret), string(c.Encryption.Keys[0]), w.Maker.Token} {
		assert.False(t, has(stored+told+ours, secret))
	}
	assert.Contains(t, told, "the partner did not answer")
	assert.False(t, has(stored, "the partner did not answer"), "failures are encrypted too")
}

func TestAccessToTemporalIsNotEnoughToDecide(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("approved", testbed.NeedsApproval)
	w.Maker.Pay("target", testbed.NeedsApproval)
	target := w.Maker.AwaitWait("target", approval)
	w.Maker.AwaitWait("approved", approval)
	w.Approver.Decide("approved", approval, approve)

	var copied *common.Payloads
	for _, e := range w.History(w.Maker.AwaitEnd("approved", process.Completed)).GetEvents() {
		copied = cmp.Or(copied, e.GetWorkflowExecutionSignaledEventAttributes().GetInput())
	}
	require.NotNil(t, copied)
	plain, err := temporalclient.Plain.ToPayloads(&pb.Decision{
		DecisionId: "d", Reference: target.GetReference(), Actor: &pb.Actor{Subject: "bob", Org: "demo"}, Time: timestamppb.Now(),
		Wait: approval, Verdict: approve,
	})
	require.NoError(t, err)
	for _, input := range []*common.Payloads{plain, copied, nil} {
		_, err := w.Temporal().WorkflowService().SignalWorkflowExecution(t.Context(), &workflowservice.SignalWorkflowExecutionRequest{
			Namespace: "default", WorkflowExecution: &common.WorkflowExecution{WorkflowId: "demo/target"}, SignalName: process.DecideSignal, Input: input,
		})
		require.NoError(t, err)
	}
	assert.Empty(t, w.Operator.AwaitWait("target", approval).GetDecisions())
	w.Approver.Decide("target", approval, reject)
	w.Maker.AwaitEnd("target", approvalRejected)

	body, err := protojson.Marshal(copied)
	require.NoError(t, err)
	for u, want := range map[*testbed.User]int{{World: w}: http.StatusUnauthorized, w.Approver: http.StatusForbidden, w.Operator: http.StatusOK} {
		code, answer := u.JSON(http.MethodPost, "/v1/codec/decode", string(body))
		assert.Equal(t, want, code, answer)
	}
	code, _ := w.Operator.JSON(http.MethodPost, "/v1/codec/encode", string(body))
	assert.Equal(t, http.StatusNotFound, code, "staff read, and cannot forge")
}
