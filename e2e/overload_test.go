package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// flood is Starts of 1 EUR that are each sent once, whatever became of the others.
type flood struct {
	w       *world
	sending sync.WaitGroup

	mu                sync.Mutex
	accepted, refused []string
	refusalMS         []float64
}

func (f *flood) send(id string) {
	f.sending.Go(func() {
		began := time.Now()
		_, err := f.w.maker.tryPay(id, amount("1"))
		f.mu.Lock()
		defer f.mu.Unlock()
		if err == nil {
			f.accepted = append(f.accepted, id)
		} else if assert.Positive(f.w.t, load.RetryHint(err), "%v", err) {
			f.refused, f.refusalMS = append(f.refused, id), append(f.refusalMS, ms(time.Since(began)))
		}
	})
}

// assertNothingLost checks that what was accepted is paid once, with this many others, and that what was refused left no trace.
func (f *flood) assertNothingLost(others int) {
	f.w.t.Helper()
	for _, id := range f.accepted {
		f.w.maker.awaitEnd(id, process.Completed)
	}
	for _, id := range f.refused {
		_, err := f.w.maker.tryStatus(id)
		requireError(f.w.t, err, codes.NotFound, "NOT_FOUND")
	}
	paid := len(f.accepted) + others
	assert.Len(f.w.t, f.w.transfers(), paid)
	f.w.maker.assertBalance("eur", money.Amount{Minor: int64(1_000_000-paid) * 100, Currency: "EUR"}.Proto().GetValue(), "0.00")
}

func TestAFloodOfStartsIsRefusedAndLosesNothing(t *testing.T) {
	w := up(t, withConfig(t, "maxBacklog: 2"))
	w.maker.pay("first", amount("1"))
	w.maker.awaitEnd("first", process.Completed)
	f := &flood{w: w}
	for i := range 200 {
		f.send(fmt.Sprint("p", i))
	}
	f.sending.Wait()
	assert.NotEmpty(t, f.accepted)
	assert.NotEmpty(t, f.refused)
	f.assertNothingLost(1)
}

func TestWhatAFullBacklogStillTakes(t *testing.T) {
	w := up(t, withConfig(t, "maxBacklog: 1"))
	resume := w.withoutWorker()
	for _, id := range []string{"a", "b", "c"} {
		w.maker.pay(id)
	}
	// This is how it looks while a busy worker is behind.
	w.exec("sluice.db", fmt.Sprintf(`INSERT INTO intake VALUES (1, 'SL', %d)`, time.Now().Add(time.Hour).UnixMicro()))

	code, header, body := fetch(t, http.MethodPost, w.HTTPURL+"/v1/orgs/demo/workflows", http.Header{"Authorization": {"Bearer " + w.maker.token}}, goodStart)
	assert.Equal(t, http.StatusTooManyRequests, code)
	assert.Contains(t, body, "OVERLOADED")
	assert.Contains(t, []string{"1", "2", "3"}, header.Get("Retry-After"))

	w.maker.pay("a")
	_, err := w.maker.tryDecide("b", noWait, cancel)
	require.NoError(t, err)
	w.analyst.start(&pb.StartRequest{Id: "look", Process: &pb.StartRequest_Case{Case: &pb.Case{Title: "A tip", Account: "usd"}}})
	assert.Equal(t, http.StatusOK, w.callBack(`{"type": "transfer.received", "data": {"id": "in", "org": "demo", "account": "jpy",
		"amount": {"value": "1", "currency": "JPY"}, "sender": {"name": "Ada"}}}`))

	resume()
	w.maker.awaitEnd("b", process.Cancelled)
	eventually(t, "there is room again", func() bool {
		_, body := w.maker.json(http.MethodPost, "/v1/orgs/demo/workflows", goodStart)
		return strings.Contains(body, "STATE_RUNNING")
	})
}

// BenchmarkOverload offers three times what the system carries, and meanwhile approves older payments.
func BenchmarkOverload(b *testing.B) {
	const lasts, approvals = 40 * time.Second, 40
	w := newWorld(b)
	warm := follow(b, load.Plan{Callers: callers, Duration: 10 * time.Second}, w.payer(w.maker.api()).Pay)
	for i := range approvals {
		w.maker.pay(fmt.Sprint("waiting", i), amount("1"), needsApproval)
		w.maker.awaitWait(fmt.Sprint("waiting", i), approval)
	}

	f, watch, applied := &flood{w: w}, stopwatch{}, 0.0
	f.sending.Go(func() {
		for i, ticker := 0, time.Tick(lasts/approvals); i < approvals; i++ {
			<-ticker
			watch.time("Decide", func() {
				res, err := w.approver.tryDecide(fmt.Sprint("waiting", i), approval, approve)
				if assert.NoError(b, err) && res.GetOutcome() == process.Applied {
					applied++
				}
			})
		}
	})
	offered := 3 * warm.PerSecond()
	for i, began := 0, time.Now(); time.Since(began) < lasts; i++ {
		time.Sleep(time.Until(began.Add(time.Duration(float64(i) / offered * float64(time.Second)))))
		f.send(fmt.Sprint("p", i))
	}
	settledMeanwhile := len(w.transfers()) - len(warm.Times)
	f.sending.Wait()
	for i := range approvals {
		w.maker.awaitEnd(fmt.Sprint("waiting", i), process.Completed)
	}
	f.assertNothingLost(len(warm.Times) + approvals)

	require.NotEmpty(b, f.refused)
	b.ReportMetric(offered, "offered/s")
	b.ReportMetric(float64(settledMeanwhile)/lasts.Seconds(), "settled/s")
	b.ReportMetric(float64(len(f.accepted)), "accepted")
	b.ReportMetric(float64(len(f.refused)), "refused")
	b.ReportMetric(median(f.refusalMS), "refusal-ms")
	b.ReportMetric(median(watch["Decide"]), "decide-ms")
	b.ReportMetric(100*applied/approvals, "%applied-at-once")
	b.ReportMetric(0, "ns/op")
}
