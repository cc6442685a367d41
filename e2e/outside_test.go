package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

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
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// transfers reads the sandbox partner's own books.
func (w *world) transfers() []rail.Answer {
	w.t.Helper()
	_, _, body := fetch(w.t, http.MethodGet, w.SandboxURL+"/transfers", nil, "")
	return decodeJSON[sandbox.Books](w.t, body).Transfers
}

func event(kind callback.Type, s *pb.Status, value, currency string) string {
	return fmt.Sprintf(`{"type": %q, "data": {"reference": %q, "amount": {"value": %q, "currency": %q}}}`, kind, s.GetReference(), value, currency)
}

func settled(s *pb.Status) string  { return event(callback.TransferSettled, s, "100.00", "EUR") }
func declined(s *pb.Status) string { return event(callback.TransferDeclined, s, "100.00", "EUR") }

// callBack posts an event as the sandbox partner would, and returns the status code.
func (w *world) callBack(body string) int {
	w.t.Helper()
	return w.callBackAs(sandbox.Name, w.CallbackSecret, rand.Text(), body)
}

func (w *world) callBackAs(partner process.Partner, secret, id, body string) int {
	w.t.Helper()
	header, err := callback.Sign(secret, id, time.Now(), []byte(body))
	require.NoError(w.t, err)
	code, _, _ := fetch(w.t, http.MethodPost, w.HTTPURL+"/v1/callbacks/"+string(partner), header, body)
	return code
}

// assertBook checks one of the platform's own accounts.
func (w *world) assertBook(account, balance string) {
	w.t.Helper()
	w.operator.in("platform").assertBalance(account, balance, "0.00")
}

func (w *world) terminate(s *pb.Status) {
	w.t.Helper()
	require.NoError(w.t, w.temporal().TerminateWorkflow(w.t.Context(), process.WorkflowID(s), "", "by hand"))
}

// exec runs SQL on one of the stack's files, behind its back.
func (w *world) exec(file, statement string) {
	w.t.Helper()
	db, err := store.OpenSQLite(w.file(file))
	require.NoError(w.t, err)
	defer db.Close()
	require.NoError(w.t, db.Exec(w.t.Context(), statement))
}

// temporal is a client such as Temporal's own tools have.
func (w *world) temporal() client.Client {
	w.t.Helper()
	return w.engine().SDK
}

func (w *world) engine() *temporalclient.Client {
	w.t.Helper()
	c, err := w.dir.Config()
	require.NoError(w.t, err)
	c.Temporal.Address = w.TemporalAddr
	e, err := temporalclient.Dial(c, telemetry.Quiet())
	require.NoError(w.t, err)
	w.t.Cleanup(e.Close)
	eventually(w.t, "the engine answers", func() bool { return e.Ping(w.t.Context()) == nil })
	return e
}

// history waits for the workflow to close, and returns its events.
func (w *world) history(s *pb.Status) *history.History {
	w.t.Helper()
	all := &history.History{}
	events := w.temporal().GetWorkflowHistory(w.t.Context(), process.WorkflowID(s), "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		e, err := events.Next()
		require.NoError(w.t, err)
		all.Events = append(all.Events, e)
	}
	return all
}

// forget deletes a workflow and its history, as retention does.
func (w *world) forget(s *pb.Status) {
	w.t.Helper()
	temporal := w.temporal()
	_, err := temporal.WorkflowService().DeleteWorkflowExecution(w.t.Context(), &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: client.DefaultNamespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: process.WorkflowID(s)},
	})
	require.NoError(w.t, err)
	eventually(w.t, "the workflow is deleted", func() bool {
		_, err := temporal.DescribeWorkflow(w.t.Context(), process.WorkflowID(s), "")
		return err != nil
	})
}

// assertStepsRanOnce checks the history, not the timeline: no step was scheduled twice.
func (w *world) assertStepsRanOnce(s *pb.Status, want ...string) {
	w.t.Helper()
	var steps []string
	for _, e := range w.history(s).GetEvents() {
		if name := e.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName(); name != "" && name != "Save" {
			steps = append(steps, name)
		}
	}
	assert.Equal(w.t, want, steps)
}

// keepHistory checks that the replay test has a history by this name. `make histories` records the missing ones.
func (w *world) keepHistory(name string, s *pb.Status) {
	w.t.Helper()
	file := filepath.Join(testenv.Root(w.t), "workflows", "testdata", process.TraitsOf(s).Workflow+"-"+name+".json")
	if _, err := os.Stat(file); err == nil || os.Getenv("SLUICE_RECORD_HISTORIES") == "" {
		assert.FileExists(w.t, file, "run `make histories`")
		return
	}
	events, keys := w.history(s), w.engine().Codec
	require.NoError(w.t, proxy.VisitPayloads(w.t.Context(), events, proxy.VisitPayloadsOptions{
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
	require.NoError(w.t, err)
	host, err := os.Hostname()
	require.NoError(w.t, err)
	anonymous := strings.NewReplacer("@"+host+"@", "@host@", `"`+host+":", `"host:`, "/"+host+":", "/host:").Replace(string(content))
	require.NoError(w.t, os.WriteFile(file, []byte(anonymous+"\n"), 0o600))
}
