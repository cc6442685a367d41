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
	"github.com/sluice-gateway/sluice/internal/process"
)

// releaseByTwo has two operators say that a sent payment did not leave.
func (w *world) releaseByTwo(s *pb.Status) {
	w.t.Helper()
	w.operator.resolve(s, reject)
	unconfirmed := w.operator.await(s.GetId(), "it needs a second operator", func(s *pb.Status) bool {
		return s.GetReason() == pb.Reason_REASON_RELEASE_UNCONFIRMED
	})
	w.operator.refusal(verdictOn(unconfirmed, reject), codes.PermissionDenied, "OWN_PROCESS")
	w.user("otto", process.Platform, process.Operator).resolve(unconfirmed, reject)
}

func TestARejectedPaymentsFileLeavesTheOutboxBeforeItsMoneyIsReleased(t *testing.T) {
	b := upWithFiles(t)
	b.operator.resolve(b.sent("p"), reject)
	unconfirmed := b.operator.awaitFailure("p", pb.Reason_REASON_RELEASE_UNCONFIRMED)
	assert.Empty(t, b.find("out/*"))
	b.assertHeld()

	// A retry neither brings the file back, nor waits for the bank as if it had it.
	b.operator.resolve(unconfirmed, retry)
	b.releaseByTwo(b.operator.awaitFailure("p", pb.Reason_REASON_SETTLEMENT_UNKNOWN))
	b.keepHistory("recalled", b.maker.awaitEnd("p", settlementDeclined))
	assert.Empty(t, b.find("out/*"))
	b.assertUntouched()
}

func TestALostDraftIsPutToAnOperator(t *testing.T) {
	b := upWithFiles(t)
	outbox := filepath.Join(b.folder, "out")
	require.NoError(t, os.Remove(outbox))
	b.maker.pay("p")
	b.operator.await("p", "a delivery has failed", func(s *pb.Status) bool { return process.Current(s).GetLastError() != "" })
	for _, name := range b.find("out.drafts/*") {
		require.NoError(t, os.Remove(name))
	}
	require.NoError(t, os.Mkdir(outbox, 0o700))
	b.operator.resolve(b.operator.awaitFailure("p", pb.Reason_REASON_RAIL_REFUSED), retry)
	failed := b.operator.awaitFailure("p", pb.Reason_REASON_RAIL_REFUSED)
	assert.NotContains(t, story(failed), "(settlement)")
	b.assertHeld()
}

// withFussyRail runs a cluster whose orders go to answer first, and on to the sandbox if that returns false.
func withFussyRail(t *testing.T, answer func(http.ResponseWriter) bool) *cluster {
	t.Helper()
	t.Parallel()
	c := newCluster(t, clusterOptions{route: func(part, address string) string {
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
	c.start(sluicePath(t), c.firstServer(), c.newNode("worker"))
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
	c.maker.pay("p")
	failed := c.operator.awaitFailure("p", pb.Reason_REASON_RAIL_REFUSED)
	assert.Contains(t, failed.String(), "400 Bad Request")
	c.assertHeld()
	mended.Store(true)
	c.operator.resolve(failed, retry)
	c.keepHistory("rail-refused", c.maker.awaitEnd("p", process.Completed))
	c.assertPaid()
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
	c.maker.pay("p")
	c.keepHistory("rail-busy", c.maker.awaitEnd("p", process.Completed))
	mu.Lock()
	defer mu.Unlock()
	require.Len(t, orders, 3)
	for i := range 2 {
		assert.GreaterOrEqual(t, orders[i+1].Sub(orders[i]), 1900*time.Millisecond)
	}
}
