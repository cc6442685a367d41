package workflows_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"
)

// The payment has its hit from an earlier one to the same account. An analyst approves, and the maker cancels while the
// screening is down. So the last screening comes after the end, by when the earlier hit may have been confirmed.
func TestACancelDuringTheSecondScreeningLeavesACaseOnlyForWhatTheAnalystDidNotKnow(t *testing.T) {
	t.Parallel()
	for name, confirmed := range map[string]bool{"the hit is as it was": false, "the hit has been confirmed": true} {
		t.Run(name, func(t *testing.T) {
			outside := &partners{}
			r := newRig(t, outside, false)
			earlier := compliance.Payee{Account: process.KindOf(r.status).Review(r.status).Account, Payment: "earlier"}
			hits := []*pb.Hit{{Id: "1", EntryVersion: "a"}}
			r.write(func(tx store.Tx) error { return compliance.Flag(t.Context(), tx, "demo", earlier, hits) })
			r.RegisterDelayedCallback(func() { outside.screenErr = errors.New("502 Bad Gateway") }, time.Hour)
			r.on(1, pb.Reason_REASON_UNSPECIFIED, "carol", process.Approve)
			r.RegisterDelayedCallback(func() {
				d := r.decision("alice", process.Cancel)
				d.Wait, d.WaitId, d.DecisionId = pb.Wait_WAIT_UNSPECIFIED, "", "cancel"
				r.SignalWorkflow(process.DecideSignal, d)
			}, day+time.Second)
			r.RegisterDelayedCallback(func() {
				assert.True(t, process.Ended(r.record()))
				if outside.screenErr = nil; confirmed {
					r.write(func(tx store.Tx) error {
						return compliance.Judged(t.Context(), tx, "demo", "case", earlier, hits, r.decision("cora", process.Reject))
					})
				}
			}, day+5*time.Second)
			r.assertEnds(process.Cancelled, 100)
			if !confirmed {
				assert.Empty(t, r.cases())
				return
			}
			require.Len(t, r.cases(), 1)
			assert.True(t, r.cases()[0].GetCase().GetHits()[0].GetConfirmed())
		})
	}
}
