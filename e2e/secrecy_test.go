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
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestNoNameOrSecretReachesTheEngineALogOrAMetric(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval, sanctioned, memo("Invoice 1042 sandbox:timeout"))
	w.maker.awaitWait("p", approval)
	w.approver.outcome(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve, Comment: "looks right"})
	w.maker.awaitWait("p", compliance)
	w.analyst.decide("p", compliance, approve)
	w.history(w.maker.awaitEnd("p", process.Completed))
	w.maker.awaitEnd(w.maker.start(application("gbp", "Acme Ltd")).GetId(), process.Completed)
	w.maker.awaitEnd(w.payIn("1", "eur", "Generous Aunt"), process.Completed)

	read := func(names ...string) (all string) {
		for _, name := range names {
			content, err := os.ReadFile(w.file(name))
			require.NoError(t, err)
			all += string(content)
		}
		return all
	}
	stored, ours := read("engine.db", "engine.db-wal"), read("sluice.db", "sluice.db-wal")
	_, logged, _ := strings.Cut(w.up.output.String(), "--watch")
	told := read("engine.log") + logged + scrape(t, w.MetricsURL, w.WorkerMetricsURL)
	// A failing assert.Contains would print whole databases.
	has := strings.Contains
	require.True(t, has(stored, "demo/p"), "the search would find plain text")
	for _, private := range []string{"Sanctioned Trading", "DE8937040044", "Invoice 1042", "looks right", "Acme Ltd", "Generous Aunt", "alice", "carol"} {
		assert.True(t, has(ours, private), "%s is in the record", private)
		assert.False(t, has(stored+told, private), private)
	}
	c, err := w.dir.Config()
	require.NoError(t, err)
	for _, secret := range []string{w.CallbackSecret, string(c.Auth.Secret), string(c.Encryption.Keys[0]), w.maker.token} {
		assert.False(t, has(stored+told+ours, secret))
	}
	assert.Contains(t, told, "the partner did not answer")
	assert.False(t, has(stored, "the partner did not answer"), "failures are encrypted too")
}

func TestAccessToTemporalIsNotEnoughToDecide(t *testing.T) {
	w := up(t)
	w.maker.pay("approved", needsApproval)
	w.maker.pay("target", needsApproval)
	target := w.maker.awaitWait("target", approval)
	w.maker.awaitWait("approved", approval)
	w.approver.decide("approved", approval, approve)

	var copied *common.Payloads
	for _, e := range w.history(w.maker.awaitEnd("approved", process.Completed)).GetEvents() {
		copied = cmp.Or(copied, e.GetWorkflowExecutionSignaledEventAttributes().GetInput())
	}
	require.NotNil(t, copied)
	plain, err := temporalclient.Plain.ToPayloads(&pb.Decision{
		DecisionId: "d", Reference: target.GetReference(), Actor: &pb.Actor{Subject: "bob", Org: "demo"}, Time: timestamppb.Now(),
		Wait: approval, Verdict: approve,
	})
	require.NoError(t, err)
	for _, input := range []*common.Payloads{plain, copied, nil} {
		_, err := w.temporal().WorkflowService().SignalWorkflowExecution(t.Context(), &workflowservice.SignalWorkflowExecutionRequest{
			Namespace: "default", WorkflowExecution: &common.WorkflowExecution{WorkflowId: "demo/target"}, SignalName: process.DecideSignal, Input: input,
		})
		require.NoError(t, err)
	}
	assert.Empty(t, w.operator.awaitWait("target", approval).GetDecisions())
	w.approver.decide("target", approval, reject)
	w.maker.awaitEnd("target", approvalRejected)

	body, err := protojson.Marshal(copied)
	require.NoError(t, err)
	for u, want := range map[*user]int{{w: w}: http.StatusUnauthorized, w.approver: http.StatusForbidden, w.operator: http.StatusOK} {
		code, answer := u.json(http.MethodPost, "/v1/codec/decode", string(body))
		assert.Equal(t, want, code, answer)
	}
	code, _ := w.operator.json(http.MethodPost, "/v1/codec/encode", string(body))
	assert.Equal(t, http.StatusNotFound, code, "staff read, and cannot forge")
}
