package bench

import (
	"context"
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
)

var (
	hangPayments = flag.Int("hang.payments", 1000, "how many payments wait for the rail in BenchmarkHangingRail")
	hangLasts    = flag.Duration("hang.lasts", 20*time.Second, "how long it hangs on once they all wait")
)

// BenchmarkHangingRail times another org's payments on another rail, while one hangs. It then mends that.
func BenchmarkHangingRail(b *testing.B) {
	bank, config := testbed.NewHangingRail(b)
	w := testbed.NewWorld(b, config)
	other, stuck := newOtherOrg(b, w), payer(w, w.Maker.API())
	awaitHeld := func(amount money.Amount) {
		require.EventuallyWithT(b, func(t *assert.CollectT) {
			res, err := pb.NewAccountServiceClient(w.Conn).GetAccount(w.Maker.Ctx(), &pb.GetAccountRequest{Org: "demo", Id: "eur"})
			require.NoError(t, err)
			assert.Equal(t, amount.Proto().GetValue(), res.GetAccount().GetHeld().GetValue())
		}, 3*time.Minute, 200*time.Millisecond)
	}
	// A payment after a rest is slower than one of a row, whatever else goes on.
	b.ReportMetric(other.paysDuring(b, func() { time.Sleep(5 * time.Second) }).MeanwhileMS, "quiet-rested-ms")
	follow(b, load.Plan{Callers: 8, Count: *hangPayments}, func(ctx context.Context, id string) error {
		_, err := stuck.Start(ctx, id)
		return err
	})
	awaitHeld(money.Amount{Minor: int64(*hangPayments) * 100, Currency: "EUR"})

	var held int64
	cpuBefore := cpuMS(b, w.Up.Process.Pid)
	hanging := other.paysDuring(b, func() {
		for began := time.Now(); time.Since(began) < *hangLasts; time.Sleep(100 * time.Millisecond) {
			held = max(held, bank.Hanging.Load())
		}
	})
	b.ReportMetric(100*(cpuMS(b, w.Up.Process.Pid)-cpuBefore)/testbed.Millis(*hangLasts), "%core")
	b.ReportMetric(float64(held), "slots-held")
	b.ReportMetric(hanging.QuietMS, "quiet-ms")
	b.ReportMetric(hanging.MeanwhileMS, "meanwhile-ms")
	b.ReportMetric(hanging.SlowestMS, "slowest-ms")
	b.ReportMetric(hanging.MeanwhileMS/hanging.QuietMS, "othersBesideHang")
	b.ReportMetric(float64(other.payer.Refusals.Load()), "others-refused")

	bank.Mend()
	mended := time.Now()
	testbed.Eventually(b, "the rail is found to be back", func() bool { return len(bank.Paid()) > 0 })
	b.ReportMetric(time.Since(mended).Seconds(), "first-paid-s")
	awaitHeld(money.Amount{Currency: "EUR"})
	b.ReportMetric(time.Since(mended).Seconds(), "all-paid-s")
	b.ReportMetric(0, "ns/op")

	assert.Len(b, bank.Paid(), *hangPayments)
	for reference, times := range bank.Paid() {
		assert.Equal(b, 1, times, reference)
	}
}
