package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// releaseByTwo has two operators say that a sent payment did not leave.
func releaseByTwo(w *testbed.World, s *pb.Status) {
	w.T.Helper()
	w.Operator.Resolve(s, reject)
	unconfirmed := w.Operator.Await(s.GetId(), "it needs a second operator", func(s *pb.Status) bool {
		return s.GetReason() == pb.Reason_REASON_RELEASE_UNCONFIRMED
	})
	w.Operator.Refusal(testbed.VerdictOn(unconfirmed, reject), codes.PermissionDenied, "OWN_PROCESS")
	w.User("otto", process.Platform, process.Operator).Resolve(unconfirmed, reject)
}

func TestARejectedPaymentsFileLeavesTheOutboxBeforeItsMoneyIsReleased(t *testing.T) {
	b := upWithFiles(t)
	b.Operator.Resolve(b.sent("p"), reject)
	unconfirmed := b.Operator.AwaitFailure("p", pb.Reason_REASON_RELEASE_UNCONFIRMED)
	assert.Empty(t, b.find("out/*"))
	b.AssertHeld()

	// A retry neither brings the file back, nor waits for the bank as if it had it.
	b.Operator.Resolve(unconfirmed, retry)
	releaseByTwo(b.World, b.Operator.AwaitFailure("p", pb.Reason_REASON_SETTLEMENT_UNKNOWN))
	b.KeepHistory("recalled", b.Maker.AwaitEnd("p", settlementDeclined))
	assert.Empty(t, b.find("out/*"))
	b.AssertUntouched()
}

func TestALostDraftIsPutToAnOperator(t *testing.T) {
	b := upWithFiles(t)
	outbox := filepath.Join(b.folder, "out")
	require.NoError(t, os.Remove(outbox))
	b.Maker.Pay("p")
	b.Operator.Await("p", "a delivery has failed", func(s *pb.Status) bool { return process.Current(s).GetLastError() != "" })
	for _, name := range b.find("out.drafts/*") {
		require.NoError(t, os.RemoveAll(name))
	}
	require.NoError(t, os.Mkdir(outbox, 0o700))
	b.Operator.Resolve(b.Operator.AwaitFailure("p", pb.Reason_REASON_RAIL_REFUSED), retry)
	failed := b.Operator.AwaitFailure("p", pb.Reason_REASON_RAIL_REFUSED)
	assert.NotContains(t, testbed.Story(failed), "(settlement)")
	b.AssertHeld()
}

// withFussyRail runs a cluster whose orders go to answer first, and on to the sandbox if that returns false.
func withFussyRail(t *testing.T, answer func(http.ResponseWriter) bool) *testbed.Cluster {
	t.Helper()
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{Route: func(part, address string) string {
		if part != "partner" {
			return address
		}
		sandbox := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodPost || r.URL.Path != "/transfers" || !answer(w) {
				sandbox.ServeHTTP(w, r)
			}
		}))
		t.Cleanup(front.Close)
		return front.Listener.Addr().String()
	}})
	c.Start(testbed.SluicePath(t), c.FirstServer(), c.NewNode("worker"))
	return c
}

func TestARailThatAnswers400PutsThePaymentToAnOperator(t *testing.T) {
	var mended atomic.Bool
	c := withFussyRail(t, func(w http.ResponseWriter) bool {
		if !mended.Load() {
			w.WriteHeader(http.StatusBadRequest)
		}
		return !mended.Load()
	})
	c.Maker.Pay("p")
	failed := c.Operator.AwaitFailure("p", pb.Reason_REASON_RAIL_REFUSED)
	assert.Contains(t, failed.String(), "400 Bad Request")
	c.AssertHeld()
	mended.Store(true)
	c.Operator.Resolve(failed, retry)
	c.KeepHistory("rail-refused", c.Maker.AwaitEnd("p", process.Completed))
	c.AssertPaid()
}

func TestARailsRetryAfterIsObeyed(t *testing.T) {
	var mu sync.Mutex
	var orders []time.Time
	c := withFussyRail(t, func(w http.ResponseWriter) bool {
		mu.Lock()
		defer mu.Unlock()
		if orders = append(orders, time.Now()); len(orders) <= 2 {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return len(orders) <= 2
	})
	c.Maker.Pay("p")
	c.KeepHistory("rail-busy", c.Maker.AwaitEnd("p", process.Completed))
	mu.Lock()
	defer mu.Unlock()
	require.Len(t, orders, 3)
	for i := range 2 {
		assert.GreaterOrEqual(t, orders[i+1].Sub(orders[i]), 1900*time.Millisecond)
	}
}
