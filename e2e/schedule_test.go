package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestScheduledPaymentsGoAtTheBanksMidnight(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	server, worker := c.FirstServer(), c.NewNode("worker")

	// Only the Starts must come before midnight. On a machine too busy for that, the bank moves on to another zone.
	var midnight testbed.Midnight
	var due, large string
	for while := 4 * time.Second; large == ""; while *= 2 {
		midnight = c.MidnightIn(while)
		c.Start(testbed.SluicePath(t), server, worker)
		due, large = "due-"+while.String(), "large-"+while.String()
		testbed.Eventually(t, "the server answers", func() bool { _, err := c.Maker.TryPay(due, midnight.Due, testbed.NeedsApproval); return err == nil })
		if c.Maker.Pay(large, midnight.Due, testbed.Amount("1000000.00")).GetPolicy().GetDue() == nil {
			for _, id := range []string{due, large} {
				_, _ = c.Maker.TryDecide(id, pb.Wait_WAIT_UNSPECIFIED, process.Cancel)
				c.Maker.Await(id, "it has ended", process.Ended)
			}
			server.Signal(syscall.SIGTERM)
			worker.Signal(syscall.SIGTERM)
			large = ""
		}
	}
	c.Maker.AwaitWait(due, approval)
	c.Approver.Decide(due, approval, approve)
	paid := c.Maker.AwaitEnd(due, process.Completed)
	assert.True(t, midnight.At.Equal(paid.GetPolicy().GetDue().AsTime()))
	assert.False(t, paid.GetEntries()[0].GetTime().AsTime().Before(midnight.At), "nothing is held before the day")
	assert.Equal(t, midnight.Day(), paid.GetPayment().GetExecutionDate())

	c.Maker.AwaitWait(large, approval)
	c.Approver.Decide(large, approval, approve)
	assert.Equal(t, pb.Reason_REASON_INSUFFICIENT_FUNDS, c.Maker.Await(large, "funds are short", process.AwaitsFunds).GetReason())
	worker.Signal(syscall.SIGKILL)
	c.Start(testbed.SluicePath(t), worker)
	c.PayIn("top-up", "eur", "Ada Tiles GmbH")
	c.Maker.AwaitEnd(large, process.Completed)
	assert.Len(t, eventsAbout(t, c.Maker, large, "funds.short"), 1)
	c.Maker.AssertBalance("eur", "0.00", "0.00")
	assert.Len(t, c.Transfers(), 2)
}

func TestALaterDayFromTheCommandLine(t *testing.T) {
	w := testbed.Up(t)
	on := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.DateOnly) }
	w.MustSluice("start", "payment", "later", "--account", "eur", "--amount", "5", "--to", "Ada", "--iban", "DE89370400440532013000", "--execute-on", on(30))
	s := w.Maker.AwaitWait("later", pb.Wait_WAIT_SCHEDULE)
	assert.Contains(t, process.KindOf(s).Money(s), "until the payment is due")
	assert.Contains(t, w.MustSluice("status", "later"), "waiting for schedule")
	w.AssertUntouched()
	w.Maker.Decide("later", pb.Wait_WAIT_UNSPECIFIED, process.Cancel)
	assert.Empty(t, w.Maker.AwaitEnd("later", process.Cancelled).GetEntries())

	for day, why := range map[string]string{on(-2): "in the past", on(370): "more than a year", "28/01/2027": "2027-01-28", "2027-02-30": "2027-01-28"} {
		_, err := w.Maker.TryPay("refused", func(p *pb.Payment) { p.ExecuteOn = day })
		require.ErrorContains(t, err, "payment.executeOn")
		assert.ErrorContains(t, err, why)
	}
}
