package testbed

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Terminate ends a workflow behind Sluice's back.
func (w *World) Terminate(s *pb.Status) {
	w.T.Helper()
	require.NoError(w.T, w.Temporal().TerminateWorkflow(w.T.Context(), process.WorkflowID(s), "", "by hand"))
}

// Exec runs SQL on one of the stack's files, behind its back.
func (w *World) Exec(file, statement string) {
	w.T.Helper()
	db, err := store.OpenSQLite(w.File(file))
	require.NoError(w.T, err)
	defer db.Close()
	require.NoError(w.T, db.Exec(w.T.Context(), statement))
}

// Temporal is a client such as Temporal's own tools have.
func (w *World) Temporal() client.Client {
	w.T.Helper()
	return w.Engine().SDK
}

// Engine waits until the engine answers, and returns a client that has the stack's keys.
func (w *World) Engine() *temporalclient.Client {
	w.T.Helper()
	c, err := w.Dir.Config()
	require.NoError(w.T, err)
	c.Temporal.Address = w.TemporalAddr
	e, err := temporalclient.Dial(c, telemetry.Quiet())
	require.NoError(w.T, err)
	w.T.Cleanup(e.Close)
	Eventually(w.T, "the engine answers", func() bool { return e.Ping(w.T.Context()) == nil })
	return e
}

// History waits for the workflow to close, and returns its events.
func (w *World) History(s *pb.Status) *history.History {
	w.T.Helper()
	all := &history.History{}
	events := w.Temporal().GetWorkflowHistory(w.T.Context(), process.WorkflowID(s), "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		e, err := events.Next()
		require.NoError(w.T, err)
		all.Events = append(all.Events, e)
	}
	return all
}

// Forget deletes a workflow and its history, as retention does.
func (w *World) Forget(s *pb.Status) {
	w.T.Helper()
	temporal := w.Temporal()
	_, err := temporal.WorkflowService().DeleteWorkflowExecution(w.T.Context(), &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: client.DefaultNamespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: process.WorkflowID(s)},
	})
	require.NoError(w.T, err)
	Eventually(w.T, "the workflow is deleted", func() bool {
		_, err := temporal.DescribeWorkflow(w.T.Context(), process.WorkflowID(s), "")
		return err != nil
	})
}

// AssertStepsRanOnce checks the history, not the timeline: no step was scheduled twice.
func (w *World) AssertStepsRanOnce(s *pb.Status, want ...string) {
	w.T.Helper()
	w.History(s)
	story, err := w.Engine().Story(w.T.Context(), process.WorkflowID(s))
	require.NoError(w.T, err)
	var steps []string
	for _, step := range story.Steps {
		// On a busy machine a local step may time out, and an ordinary one then stands in for it.
		if step.Name != "Save" && (step.Completed || !step.Local) {
			steps = append(steps, step.Name)
		}
	}
	assert.Equal(w.T, want, steps)
}

// KeepHistory checks that the replay test has a history by this name. `make histories` records the missing ones.
func (w *World) KeepHistory(name string, s *pb.Status) {
	w.T.Helper()
	file := filepath.Join(testenv.Root(w.T), "workflows", "testdata", process.TraitsOf(s).Workflow+"-"+name+".json")
	if _, err := os.Stat(file); err == nil || os.Getenv("SLUICE_RECORD_HISTORIES") == "" {
		assert.FileExists(w.T, file, "run `make histories`")
		return
	}
	events, keys := w.History(s), w.Engine().Codec
	require.NoError(w.T, proxy.VisitPayloads(w.T.Context(), events, proxy.VisitPayloadsOptions{
		SkipSearchAttributes: true,
		Visitor: func(_ *proxy.VisitPayloadsContext, payloads []*common.Payload) ([]*common.Payload, error) {
			// The engine adds a few of its own, such as why it cancelled a step.
			if plain, err := keys.Decode(payloads); err == nil {
				return plain, nil
			}
			return payloads, nil
		},
	}))
	content, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(events)
	require.NoError(w.T, err)
	host, err := os.Hostname()
	require.NoError(w.T, err)
	anonymous := strings.NewReplacer("@"+host+"@", "@host@", `"`+host+":", `"host:`, "/"+host+":", "/host:").Replace(string(content))
	require.NoError(w.T, os.WriteFile(file, []byte(anonymous+"\n"), 0o600))
}
