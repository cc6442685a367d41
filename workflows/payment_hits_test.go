package workflows_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// cases lists those that are open.
func (r *rig) cases() (all []*pb.Status) {
	r.t.Helper()
	require.NoError(r.t, r.db.EachOpen(r.t.Context(), func(e store.Entry) {
		if e.GetCase() != nil {
			all = append(all, e.Status)
		}
	}))
	return all
}

func TestAListThatChangesDuringAReviewBringsAnother(t *testing.T) {
	t.Parallel()
	first := screening.Hit{ID: "1", EntryVersion: "a"}
	for name, later := range map[string][]screening.Hit{
		"a new entry":     {first, {ID: "2", EntryVersion: "a"}},
		"a changed entry": {{ID: "1", EntryVersion: "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			outside := &partners{state: rail.Settled, hits: []screening.Hit{first}}
			r := newRig(t, outside, false)
			r.RegisterDelayedCallback(func() { outside.hits = later }, time.Hour)
			r.on(1, pb.Reason_REASON_UNSPECIFIED, "carol", process.Approve)
			r.on(2, pb.Reason_REASON_UNSPECIFIED, "carol", process.Reject)
			r.assertEnds(process.Rejected(pb.Reason_REASON_COMPLIANCE_REJECTED), 100)
			assert.Len(t, r.record().GetPayment().GetHits(), len(later))
			assert.Zero(t, outside.sent)
			assert.Empty(t, r.cases())
		})
	}
}

func TestARetryWithANewHitSendsNothingAndOpensOneCase(t *testing.T) {
	outside := &partners{state: rail.Settled, sendErr: fmt.Errorf("%w: 400", rail.ErrRefused)}
	r := newRig(t, outside, false)
	r.RegisterDelayedCallback(func() { outside.sendErr, outside.hits = nil, []screening.Hit{{ID: "1", EntryVersion: "a"}} }, time.Hour)
	r.on(1, pb.Reason_REASON_RAIL_REFUSED, "olga", process.Retry)
	r.on(2, pb.Reason_REASON_SETTLEMENT_UNKNOWN, "olga", process.Retry)
	r.on(3, pb.Reason_REASON_SETTLEMENT_UNKNOWN, "olga", process.Reject)
	r.on(4, pb.Reason_REASON_RELEASE_UNCONFIRMED, "otto", process.Reject)
	r.assertEnds(process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED), 100)
	assert.Zero(t, outside.sent)
	require.Len(t, r.cases(), 1)
	assert.Equal(t, "1", r.cases()[0].GetCase().GetHits()[0].GetId())
}

func TestABlockOutlivesATerminatedWorkflow(t *testing.T) {
	r := newRig(t, &partners{}, false)
	r.write(func(tx store.Tx) error { _, err := r.hold.Reserve(t.Context(), tx); return err })
	block := r.decision("carol", process.Block)
	block.Wait, block.Outcome = pb.Wait_WAIT_COMPLIANCE, process.Applied
	r.status.Decisions = []*pb.Decision{block}
	process.MarkTerminated(r.status, false, r.Now())
	r.write(func(tx store.Tx) error { return tx.PutBack(t.Context(), 0, r.status) })
	r.on(1, pb.Reason_REASON_TERMINATED, "olga", process.Reject)
	r.assertEnds(process.Rejected(pb.Reason_REASON_BLOCKED), 0)
}
