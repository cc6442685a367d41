package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/program/stack"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var crashes = map[string]func(*world){
	"worker": (*world).killWorker,
	"engine": func(w *world) { w.kill(func(r stack.Runtime) int { return r.EnginePID }) },
	"stack":  (*world).crash,
}

func TestAKillAtEachWaitRepeatsNothing(t *testing.T) {
	t.Parallel()
	for name, kill := range crashes {
		t.Run(name, func(t *testing.T) {
			w := up(t)
			w.maker.pay("p", needsApproval, sanctioned, silent)
			killAt := func(wait pb.Wait) *pb.Status {
				before := w.operator.awaitWait("p", wait)
				kill(w)
				after := w.operator.awaitWait("p", wait)
				assert.Equal(t, before.GetVersion(), after.GetVersion())
				w.assertHeld()
				return after
			}
			killAt(approval)
			w.approver.decide("p", approval, approve)
			killAt(compliance)
			w.analyst.decide("p", compliance, approve)
			w.callBack(event(callback.TransferSettled, killAt(settlement), "99.00", "EUR"))
			w.operator.resolve(killAt(resolution), approve)

			s := w.maker.awaitEnd("p", process.Completed)
			w.assertStepsRanOnce(s, "Reserve", "ScreenSubmit", "Remember", "Submit", "Post")
			assert.Len(t, s.GetEntries(), 2)
			assert.Len(t, w.transfers(), 1)
			w.assertPaid()
		})
	}
}

func TestAKillInMidFlightMovesMoneyOnce(t *testing.T) {
	t.Parallel()
	for name, kill := range crashes {
		t.Run(name, func(t *testing.T) {
			w := up(t)
			const payments = 30
			concurrently(payments, func(i int) {
				_, err := w.maker.tryPay(fmt.Sprint("p", i))
				assert.NoError(t, err)
			})
			eventually(t, "some have reached the rail", func() bool { return len(w.transfers()) > 0 })
			kill(w)

			for i := range payments {
				w.maker.awaitEnd(fmt.Sprint("p", i), process.Completed)
			}
			assert.Len(t, w.transfers(), payments)
			w.maker.assertBalance("eur", "997000.00", "0.00")
		})
	}
}
