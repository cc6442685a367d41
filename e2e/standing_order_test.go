package e2e

import (
	"bytes"
	"fmt"
	"go/build"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestTheStandingOrderIsShortAndImportsNothingInternal(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(testenv.Root(t), "examples", "standing-order")
	pkg, err := build.ImportDir(dir, 0)
	require.NoError(t, err)
	for _, imported := range pkg.Imports {
		assert.NotContains(t, imported, "/internal")
	}
	lines := 0
	for _, name := range pkg.GoFiles {
		source, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		lines += bytes.Count(source, []byte("\n"))
	}
	assert.Less(t, lines, 200)
}

func standingOrder(id, value, name, every string, times int) string {
	return fmt.Sprintf(`{"id": %q, "metadata": {"lease": "L-7"}, "custom": {"@type": "type.googleapis.com/example.v1.StandingOrder", "account": "eur",
		"amount": {"value": %q, "currency": "EUR"}, "beneficiary": {"name": %q, "iban": "DE89370400440532013000"}, "every": %q, "times": %d}}`,
		id, value, name, every, times)
}

func TestTheStandingOrderRunsFromOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	program := testbed.BuildStandingOrder(t)
	w := &testbed.World{T: t, Dir: testbed.Dir(t.TempDir()), Args: []string{testbed.WithConfig(t, allowLoopback)}}
	w.Boot(program)
	w.MeetUsers()
	command := func(args ...string) string {
		out, err := w.Run(program, args...)
		require.NoError(t, err, out)
		return out
	}
	start := func(want int, request string) string {
		code, body := w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows", request)
		require.Equal(t, want, code, body)
		return body
	}

	// It pays on its schedule, and a repeated Start finds it.
	rent := standingOrder("rent", "900", "Ada Tiles GmbH", "1s", 3)
	start(http.StatusOK, rent)
	began := w.Maker.AwaitEnd("rent", process.Completed).GetStartedAt().AsTime()
	for i := range 3 {
		paid := w.Maker.AwaitEnd(fmt.Sprint("rent~", i+1), process.Completed)
		assert.GreaterOrEqual(t, paid.GetStartedAt().AsTime().Sub(began).Seconds(), float64(i))
		assert.Equal(t, map[string]string{"lease": "L-7"}, paid.GetMetadata())
	}
	assert.Equal(t, []string{"rent~3", "rent~2", "rent~1", "rent"}, w.Maker.List(&pb.ListRequest{Text: "tiles", MinAmount: "900", Account: "eur"}))
	w.Maker.AssertBalance("eur", "997300.00", "0.00")
	assert.Contains(t, start(http.StatusOK, rent), `"created":false`)
	start(http.StatusConflict, standingOrder("rent", "901", "Ada Tiles GmbH", "1s", 3))
	assert.Contains(t, start(http.StatusBadRequest, standingOrder("bad", "-1", "Ada", "0s", 3)), "custom.amount.value")
	assert.Contains(t, start(http.StatusBadRequest, `{"id": "bad", "custom": {}}`), "custom.@type")

	// Its payments are approved and screened like any other, in the starter's name.
	// A hit stays on the bank account, so this one pays another.
	listed := strings.Replace(standingOrder("large", "25000", "Sanctioned Trading Ltd", "86400s", 0),
		testbed.Payment().GetBeneficiary().GetIban(), testbed.Payment(testbed.Sanctioned).GetBeneficiary().GetIban(), 1)
	start(http.StatusOK, listed)
	large := w.Maker.AwaitWait("large", pb.Wait_WAIT_SCHEDULE)
	assert.Equal(t, "alice", w.Maker.AwaitWait("large~1", approval).GetStartedBy())
	assert.Empty(t, w.User("alice", "demo", process.Approver).Status("large~1").GetWait().GetAllowedVerdicts())
	w.Approver.Decide("large~1", approval, approve)
	w.Analyst.Resolve(w.Analyst.AwaitWait("large~1", compliance), reject)

	// Terminated, it can still be cancelled, and the org is told.
	w.Terminate(large)
	w.Operator.AwaitFailure("large", pb.Reason_REASON_TERMINATED)
	w.Maker.AwaitEnd("large~1", process.Rejected(pb.Reason_REASON_COMPLIANCE_REJECTED))
	erp := newReceiver(t)
	command("webhooks", "add", "erp", erp.URL)
	w.Maker.Decide("large", noWait, cancel)
	w.Maker.AwaitEnd("large", process.Cancelled)
	testbed.Eventually(t, "the event arrives with the kind's message", func() bool {
		erp.mu.Lock()
		defer erp.mu.Unlock()
		return bytes.Contains(erp.got[large.GetReference()+"_cancelled"].body, []byte("Sanctioned Trading Ltd"))
	})

	// It outlives a crash, a termination and its own history.
	command("start", "standing-order", "long", "--account", "eur", "--amount", "1", "--every", "1s",
		"--beneficiary-name", "Ada Tiles GmbH", "--beneficiary-iban", "DE89370400440532013000")
	w.Maker.Await("long", "it has paid twice", func(s *pb.Status) bool { return len(s.GetTimeline()) > 3 })
	runtime := w.CurrentRuntime()
	require.NoError(t, w.Up.Process.Signal(syscall.SIGSTOP))
	require.NoError(t, syscall.Kill(runtime.EnginePID, syscall.SIGKILL))
	require.NoError(t, syscall.Kill(runtime.WorkerPID, syscall.SIGKILL))
	w.Up.Signal(syscall.SIGKILL)
	w.Boot(program)
	w.Terminate(w.Maker.Status("long"))
	w.Operator.Resolve(w.Operator.AwaitFailure("long", pb.Reason_REASON_TERMINATED), retry)
	w.Maker.Await("long", "it continues as new", func(s *pb.Status) bool { return s.GetEarlier() != nil && s.GetWait() != nil })
	assert.Contains(t, command("replay"), "Every open process replays")
	assert.Contains(t, command("doctor"), "All is well")

	// The stock program shows what it can of the kind, and knows that it must not be deployed.
	assert.Contains(t, w.MustSluice("status", "long"), "lacks: example.v1.StandingOrder")
	out, err := w.Sluice("replay")
	require.Error(t, err, out)
	assert.Contains(t, out, "demo/long")

	command("decide", "long", "cancel")
	var count int
	for _, item := range w.Maker.AwaitEnd("long", process.Cancelled).GetTimeline() {
		_, _ = fmt.Sscanf(item.GetName(), "long~%d", &count)
	}
	require.Greater(t, count, 2)
	for i := range count {
		w.Maker.AwaitEnd(fmt.Sprint("long~", i+1), process.Completed)
	}
	w.Maker.AssertBalance("eur", fmt.Sprintf("%d.00", 997300-count), "0.00")
	assert.Len(t, w.Transfers(), 3+count)

	t.Run("console", func(t *testing.T) {
		b := testbed.NewBrowser(t, w.ConsoleURL)
		b.Press("Maker")
		b.Open(w.ConsoleURL + "/new/standing-order")
		b.Fill("Amount", "12.50", "Beneficiary name", "Ada Tiles GmbH", "Beneficiary iban", "DE89370400440532013000", "Every", "24h")
		b.Look("standing-order-form")
		b.Press("Review")
		b.Press("Start standing order")
		b.See("In its payments, of which 1 have been started")
		b.Look("standing-order")
		b.Confirm("Cancel standing order")
		b.See("Nobody: it has ended")
	})
}
