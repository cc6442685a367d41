package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

func scrape(t testing.TB, urls ...string) (all string) {
	t.Helper()
	for _, url := range urls {
		_, _, body := testbed.Fetch(t, http.MethodGet, url, nil, "")
		all += body
	}
	return all
}

// assertAlertRulesReadRealMetrics is for a cluster in which a workflow task has failed by non-determinism.
func assertAlertRulesReadRealMetrics(c *testbed.Cluster, server, worker *testbed.Node) {
	c.T.Helper()
	c.Maker.AwaitEnd(c.Maker.Pay("for-the-metrics", testbed.Amount("2000000")).GetId(), process.Rejected(pb.Reason_REASON_INSUFFICIENT_FUNDS))
	metrics := scrape(c.T, "http://"+server.MetricsAddr+"/metrics", "http://"+worker.MetricsAddr+"/metrics")
	for _, name := range alertedOn(c.T, false) {
		assert.Regexp(c.T, `(?m)(^|[{,])`+name+`[{,} ]`, metrics)
	}
}

// alertedOn lists what the alert rules read: of SFTP, which only a worker with such a bank measures, or of all else.
func alertedOn(t testing.TB, sftp bool) []string {
	t.Helper()
	rules, err := os.ReadFile(filepath.Join(testenv.Root(t), "deploy", "alerts.yaml"))
	require.NoError(t, err)
	names := regexp.MustCompile(`\b(sluice|temporal)_\w+|failure_reason="\w+"`).FindAllString(string(rules), -1)
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "sluice_sftp_") != sftp })
	require.NotEmpty(t, names)
	return names
}

func TestMetricsCountFailedAndOverdueProcesses(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "deadlines: {compliance: 1ms}"))
	w.Maker.Pay("failed", testbed.Memo("sandbox:wrong-amount"))
	w.Maker.Pay("overdue", testbed.Sanctioned)
	w.Maker.Pay("in-time", testbed.NeedsApproval)
	w.Maker.AwaitWait("failed", resolution)
	w.Maker.AwaitWait("overdue", compliance)
	w.Maker.AwaitWait("in-time", approval)

	metrics := scrape(t, w.MetricsURL)
	assert.Contains(t, metrics, `sluice_open_processes{kind="payment",state="failed",wait="resolution"} 1`)
	assert.Contains(t, metrics, `sluice_overdue_waits{kind="payment",state="failed",wait="resolution"} 0`)
	assert.Contains(t, metrics, `sluice_overdue_waits{kind="payment",state="waiting",wait="compliance"} 1`)
	assert.Contains(t, metrics, `sluice_overdue_waits{kind="payment",state="waiting",wait="approval"} 0`)
	assert.Contains(t, metrics, `sluice_call_duration_seconds_count{code="OK",method="Start"} 3`)
}

func TestOneTraceRunsFromTheCallToThePartner(t *testing.T) {
	t.Parallel()
	const trace = "0af7651916cd43dd8448eb211c80319c"
	var mu sync.Mutex
	var spans, exported, toPartner string
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		if r.URL.Path != "/v1/traces" {
			toPartner += r.Header.Get("Traceparent")
			_, _ = io.WriteString(w, noHits)
			return
		}
		var export collector.ExportTraceServiceRequest
		assert.NoError(t, proto.Unmarshal(body, &export))
		exported += string(body)
		for _, resource := range export.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				for _, span := range scope.GetSpans() {
					if hex.EncodeToString(span.GetTraceId()) == trace {
						spans += span.GetName() + "\n"
					}
				}
			}
		}
	}))
	t.Cleanup(outside.Close)
	w := &testbed.World{T: t, Dir: testbed.Dir(t.TempDir()), Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + outside.URL}}
	w.Args = []string{testbed.WithConfig(t, "screening: {url: "+outside.URL+"}")}
	w.Boot(testbed.SluicePath(t))
	w.MeetUsers()

	testbed.Fetch(t, http.MethodPost, w.HTTPURL+"/v1/orgs/demo/workflows",
		http.Header{"Authorization": {"Bearer " + w.Maker.Token}, "Traceparent": {"00-" + trace + "-b7ad6b7169203331-01"}}, goodStart)
	w.History(w.Maker.AwaitEnd("p", process.Completed))
	w.Up.Signal(syscall.SIGTERM)

	mu.Lock()
	defer mu.Unlock()
	for _, name := range []string{"WorkflowService/Start", "RunWorkflow:payment", "RunActivity:ReserveScreenSubmit", "POST", "RunActivity:Post"} {
		assert.Contains(t, spans, name)
	}
	assert.Contains(t, toPartner, trace)
	assert.False(t, strings.Contains(exported, "DE8937") || strings.Contains(exported, w.Maker.Token))
}
