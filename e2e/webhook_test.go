package e2e

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

const allowLoopback = "webhooks: {allowPrivate: [127.0.0.0/8]}"

type delivered struct {
	header http.Header
	body   []byte
}

// receiver is a customer's endpoint.
type receiver struct {
	*httptest.Server
	down atomic.Bool
	mu   sync.Mutex
	got  map[string]delivered
}

func newReceiver(t *testing.T) *receiver {
	t.Helper()
	r := &receiver{got: map[string]delivered{}}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		if r.down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.got[req.Header.Get("webhook-id")] = delivered{req.Header, body}
	}))
	t.Cleanup(r.Close)
	return r
}

// take waits for n different events, checks them with Standard Webhooks' own library, and forgets them.
func (r *receiver) take(t *testing.T, n int, secrets ...string) (events []*pb.Event) {
	t.Helper()
	var got map[string]delivered
	testbed.Eventually(t, "the events arrive", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		if got = maps.Clone(r.got); len(got) >= n {
			clear(r.got)
		}
		return len(got) >= n
	})
	for id, d := range got {
		for _, secret := range secrets {
			verifier, err := webhooks.NewWebhook(strings.TrimSpace(secret))
			require.NoError(t, err)
			require.NoError(t, verifier.Verify(d.body, d.header))
		}
		e := &pb.Event{}
		require.NoError(t, protojson.Unmarshal(d.body, e))
		assert.Equal(t, id, e.GetId())
		events = append(events, e)
	}
	slices.SortFunc(events, func(a, b *pb.Event) int { return int(a.GetNumber() - b.GetNumber()) })
	return events
}

func whats(events []*pb.Event) (all []string) {
	for _, e := range events {
		_, what, _ := strings.Cut(e.GetId(), "_")
		all = append(all, what)
	}
	return all
}

func TestEveryEventArrivesThoughTheEndpointWasDownAndTheWorkerKilled(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, allowLoopback))
	erp := newReceiver(t)
	erp.down.Store(true)
	secret := w.MustSluice("webhooks", "add", "erp", erp.URL)

	openCase(w, "hidden", false)
	w.Maker.Pay("p", testbed.NeedsApproval, testbed.Sanctioned, testbed.Memo("sandbox:return sandbox:early"))
	w.Maker.AwaitWait("p", approval)
	w.KillWorker()
	w.Approver.Decide("p", approval, approve)
	w.Maker.AwaitWait("p", compliance)
	w.Analyst.Outcome(&pb.DecideRequest{Id: "p", Wait: compliance, Verdict: approve, Comment: "not the one"})
	w.Maker.AwaitEnd(w.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	testbed.Eventually(t, "the log shows a failure", func() bool { return strings.Contains(w.MustSluice("webhooks", "log", "erp"), " 503") })
	w.KillWorker()
	erp.down.Store(false)

	events := erp.take(t, 6, secret)
	assert.Equal(t, []string{"approval_1", "compliance_2", "settlement_3", "completed", "returned_1", "completed"}, whats(events))
	for i, e := range events[:5] {
		assert.GreaterOrEqual(t, e.GetData().GetVersion(), events[max(0, i-1)].GetData().GetVersion())
		assert.NotRegexp(t, "sandbox-1|carol|not the one|rail-eur", e.String())
	}

	_, body := w.Approver.JSON(http.MethodGet, "/v1/orgs/demo/events?cursor=4", "")
	var feed pb.ListEventsResponse
	require.NoError(t, protojson.Unmarshal([]byte(body), &feed))
	assert.Equal(t, whats(events[4:]), whats(feed.GetEvents()))
	assert.EqualValues(t, 6, feed.GetCursor())
}

func TestRotationAndResendOnPostgreSQL(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{Config: allowLoopback})
	c.Start(testbed.SluicePath(t), c.FirstServer(), c.NewNode("worker"), c.NewNode("worker"))
	erp := newReceiver(t)
	command := func(args ...string) string {
		return c.MustSluice(append([]string{"webhooks", "--addr", c.GRPCAddr, "--token", c.Maker.Token}, args...)...)
	}
	old := command("add", "erp", erp.URL)
	assert.Equal(t, old, command("add", "erp", erp.URL))
	code, body := c.User("mia", "demo", process.Maker).JSON(http.MethodPost, "/v1/orgs/demo/endpoints", `{"id": "erp", "url": "`+erp.URL+`"}`)
	assert.Equal(t, http.StatusConflict, code)
	assert.NotContains(t, body, "whsec")
	c.Maker.Pay("p")
	erp.take(t, 2, old)
	testbed.Eventually(t, "the log has both", func() bool { return strings.Count(command("log", "erp"), "delivered") == 2 })

	current := command("rotate", "erp")
	assert.NotEqual(t, old, current)
	command("resend", "erp", "2")
	assert.Equal(t, []string{"completed"}, whats(erp.take(t, 1, old, current)))
	for id, want := range map[string]string{"erp": "org demo has no event 999", "crm": "crm is not found in org demo"} {
		out, err := c.Sluice("webhooks", "resend", id, "999", "--addr", c.GRPCAddr, "--token", c.Maker.Token)
		require.Error(t, err)
		assert.Contains(t, out, want)
	}
	assert.NotContains(t, command("list", "--json"), "whsec")
	command("remove", "erp")
	assert.NotContains(t, command("list"), "erp")

	watch(c.World, "w1").AwaitEnd("w1", process.Completed)
}

func TestAHangingEndpointDelaysNobodyElse(t *testing.T) {
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(hanging.Close)
	w := testbed.Up(t, testbed.WithConfig(t, allowLoopback+"\naccounts: [{org: other, id: eur, currency: EUR, opening: 500}]"))
	theirs := newReceiver(t)
	w.MustSluice("webhooks", "add", "hangs", hanging.URL)
	secret := w.MustSluice("webhooks", "add", "erp", theirs.URL, "--org", "other")

	paid(w, "1", "2", "3", "4", "5")
	w.User("zed", "other", process.Maker).In("other").Pay("theirs", testbed.Amount("1"))
	for _, e := range theirs.take(t, 2, secret) {
		assert.Equal(t, "theirs", e.GetData().GetStatus().GetId())
	}
	assert.Equal(t, 10, strings.Count(w.MustSluice("webhooks", "log", "hangs"), "pending"))
}

func TestOnlyAMakerRegistersAndOnlyAPublicURL(t *testing.T) {
	w := testbed.Up(t)
	const request = `{"id": "erp", "url": "https://127.0.0.1:1/hooks"}`
	for u, want := range map[*testbed.User]int{
		w.Maker: http.StatusBadRequest, w.Approver: http.StatusForbidden, w.Operator: http.StatusForbidden, w.User("zed", "other", process.Maker): http.StatusNotFound,
	} {
		code, body := u.JSON(http.MethodPost, "/v1/orgs/demo/endpoints", request)
		assert.Equal(t, want, code, body)
	}
}
