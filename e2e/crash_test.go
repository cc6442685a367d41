package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var crashes = map[string]func(*testbed.World){
	"worker": (*testbed.World).KillWorker,
	"engine": func(w *testbed.World) { w.Kill(func(r testbed.Runtime) int { return r.EnginePID }) },
	"stack":  (*testbed.World).Crash,
}

func TestAKillAtEachWaitRepeatsNothing(t *testing.T) {
	t.Parallel()
	for name, kill := range crashes {
		t.Run(name, func(t *testing.T) {
			w := testbed.Up(t)
			w.Maker.Pay("p", testbed.NeedsApproval, testbed.Sanctioned, silent)
			killAt := func(wait pb.Wait) *pb.Status {
				before := w.Operator.AwaitWait("p", wait)
				kill(w)
				after := w.Operator.AwaitWait("p", wait)
				assert.Equal(t, before.GetVersion(), after.GetVersion())
				w.AssertHeld()
				return after
			}
			killAt(approval)
			w.Approver.Decide("p", approval, approve)
			killAt(compliance)
			w.Analyst.Decide("p", compliance, approve)
			w.CallBack(testbed.Event(callback.TransferSettled, killAt(settlement), "99.00", "EUR"))
			w.Operator.Resolve(killAt(resolution), approve)

			s := w.Maker.AwaitEnd("p", process.Completed)
			w.AssertStepsRanOnce(s, "Reserve", "ScreenSubmit", "Remember", "ScreenNames", "Unjudged", "Submit", "Post")
			assert.Len(t, s.GetEntries(), 2)
			assert.Len(t, w.Transfers(), 1)
			w.AssertPaid()
		})
	}
}

func TestAKillInMidFlightMovesMoneyOnce(t *testing.T) {
	t.Parallel()
	for name, kill := range crashes {
		t.Run(name, func(t *testing.T) {
			w := testbed.Up(t)
			const payments = 30
			testbed.Concurrently(payments, func(i int) {
				_, err := w.Maker.TryPay(fmt.Sprint("p", i))
				assert.NoError(t, err)
			})
			testbed.Eventually(t, "some have reached the rail", func() bool { return len(w.Transfers()) > 0 })
			kill(w)

			for i := range payments {
				w.Maker.AwaitEnd(fmt.Sprint("p", i), process.Completed)
			}
			assert.Len(t, w.Transfers(), payments)
			w.Maker.AssertBalance("eur", "997000.00", "0.00")
		})
	}
}
