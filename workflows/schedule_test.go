package workflows_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// scheduled is a rig whose payment is due after some time, and is tried for a day.
type scheduled struct {
	*rig
	due time.Time
	// tries are the times at which it asked for its money.
	tries []time.Time
}

func newScheduled(t *testing.T, outside *partners, requireApproval bool, in time.Duration) *scheduled {
	t.Helper()
	r := &scheduled{rig: newRig(t, outside, requireApproval)}
	r.due = r.Now().Add(in)
	r.status.Policy.Due, r.status.Policy.LastTry = timestamppb.New(r.due), timestamppb.New(r.due.Add(day))
	r.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, _ converter.EncodedValues) {
		if info.ActivityType.Name == "ReserveIfFunded" {
			r.tries = append(r.tries, r.Now())
		}
	})
	return r
}

// spend takes the account's money, and returns how to give it back.
func (r *scheduled) spend() (topUp func()) {
	other := r.hold
	other.Reference = "OTHER"
	savings := ledger.Key{Org: "demo", ID: "savings"}
	r.write(func(tx store.Tx) error { return ledger.Open(r.t.Context(), tx, savings, money.Amount{Currency: "EUR"}) })
	r.write(func(tx store.Tx) error { _, err := other.MoveTo(r.t.Context(), tx, savings); return err })
	return func() {
		back := ledger.Hold{Reference: "BACK", Account: savings, Amount: other.Amount}
		r.write(func(tx store.Tx) error { _, err := back.MoveTo(r.t.Context(), tx, other.Account); return err })
	}
}

// expectAt checks the open wait after some time, and that nothing is held in it.
func (r *scheduled) expectAt(after time.Duration, wait pb.Wait, reason pb.Reason, then func()) {
	r.RegisterDelayedCallback(func() {
		s := r.record()
		assert.Equal(r.t, []string{"STATE_WAITING", wait.String(), reason.String()}, []string{s.GetState().String(), s.GetWait().GetKind().String(), s.GetReason().String()})
		held, err := r.hold.IsOpen(r.t.Context(), r.db)
		require.NoError(r.t, err)
		assert.False(r.t, held)
		then()
	}, after)
}

func (r *scheduled) approve() { r.decide(process.Approve, 0) }

func (r *scheduled) cancel() {
	d := r.decision("alice", process.Cancel)
	d.Wait, d.WaitId = pb.Wait_WAIT_UNSPECIFIED, ""
	r.SignalWorkflow(process.DecideSignal, d)
}

func (r *scheduled) eventTypes() (types []string) {
	for _, e := range process.Events(r.record(), nil, r.Now()) {
		types = append(types, e.GetType())
	}
	return types
}

const (
	approval, schedule = pb.Wait_WAIT_APPROVAL, pb.Wait_WAIT_SCHEDULE
	noReason, short    = pb.Reason_REASON_UNSPECIFIED, pb.Reason_REASON_INSUFFICIENT_FUNDS
)

func TestAScheduledPaymentIsApprovedNowAndPaidOnItsDay(t *testing.T) {
	outside := &partners{state: rail.Settled}
	r := newScheduled(t, outside, true, 300*day)
	r.expectAt(day, approval, noReason, r.approve)
	r.expectAt(300*day-time.Second, schedule, noReason, func() { assert.Zero(t, outside.sent) })
	r.assertEnds(process.Completed, 0)
	require.Len(t, r.tries, 1)
	assert.WithinRange(t, r.tries[0], r.due, r.due.Add(time.Minute))
	assert.NotContains(t, r.eventTypes(), "funds.short")
	var stages []process.Stage
	for _, item := range r.record().GetTimeline() {
		stages = append(stages, process.StageOf(item))
	}
	assert.Subset(t, process.KindOf(r.status).Stages(r.status), stages)
	assert.Equal(t, process.KindOf(r.status).Stages(r.status)[:5], stages[:5])
}

func TestAScheduledPaymentMeetsTheListsOfItsDay(t *testing.T) {
	outside := &partners{state: rail.Settled}
	r := newScheduled(t, outside, false, 10*day)
	r.expectAt(9*day, schedule, noReason, func() { outside.hits = []screening.Hit{{ID: "1"}} })
	r.on(11, noReason, "carol", process.Reject)
	r.assertEnds(process.Rejected(pb.Reason_REASON_COMPLIANCE_REJECTED), 100)
	assert.Zero(t, outside.sent)
}

func TestAnApprovalAfterTheDaySendsAtOnce(t *testing.T) {
	r := newScheduled(t, &partners{state: rail.Settled}, true, time.Hour)
	r.expectAt(2*day, approval, noReason, r.approve)
	began := r.Now()
	r.assertEnds(process.Completed, 0)
	assert.WithinDuration(t, began.Add(2*day), r.Now(), time.Minute)
}

func TestACancelledScheduledPaymentMovesNothingAndReportsItsHits(t *testing.T) {
	r := newScheduled(t, &partners{hits: []screening.Hit{{ID: "1"}}}, false, 10*day)
	r.expectAt(day, schedule, noReason, r.cancel)
	r.assertEnds(process.Cancelled, 100)
	assert.Empty(t, r.record().GetEntries())
	assert.Empty(t, r.tries)
	assert.Len(t, r.cases(), 1)
}

func TestShortFundsAreTriedUntilTheLastTry(t *testing.T) {
	r := newScheduled(t, &partners{}, false, day)
	r.spend()
	r.expectAt(day+time.Minute, schedule, short, func() {
		assert.Contains(t, r.eventTypes(), "funds.short")
		assert.Contains(t, process.KindOf(r.status).Money(r.record()), "Nothing is held")
	})
	r.assertEnds(process.Rejected(short), 0)
	assert.Equal(t, []string{"wait.opened", "wait.opened", "funds.short", "process.ended"}, r.eventTypes())
	assert.LessOrEqual(t, len(r.tries), 300)
	assert.WithinDuration(t, r.due.Add(day), r.tries[len(r.tries)-1], time.Minute)
	assert.Empty(t, r.record().GetEntries())
}

func TestATopUpIsNoticedWithinMinutes(t *testing.T) {
	r := newScheduled(t, &partners{state: rail.Settled}, false, day)
	r.expectAt(day+3*time.Hour, schedule, short, r.spend())
	r.assertEnds(process.Completed, 0)
	assert.WithinRange(t, r.Now(), r.due.Add(3*time.Hour), r.due.Add(3*time.Hour+6*time.Minute))
}

func TestAPaymentThatIsShortOfFundsCanBeCancelled(t *testing.T) {
	r := newScheduled(t, &partners{}, false, day)
	topUp := r.spend()
	r.expectAt(day+time.Hour, schedule, short, func() { r.cancel(); topUp() })
	r.assertEnds(process.Cancelled, 100)
}

func TestAFreezeRejectsAScheduledPaymentWhenItIsDue(t *testing.T) {
	r := newScheduled(t, &partners{}, false, 2*day)
	r.expectAt(day, schedule, noReason, func() {
		r.write(func(tx store.Tx) error { return ledger.Freeze(t.Context(), tx, "CASE", r.hold.Account) })
	})
	r.assertEnds(process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN), 100)
	assert.Len(t, r.tries, 1)
}

func TestATerminatedScheduledPaymentIsNeverSent(t *testing.T) {
	outside := &partners{state: rail.Settled}
	r := newScheduled(t, outside, false, day)
	process.MarkTerminated(r.status, false, r.Now())
	r.write(func(tx store.Tx) error { return tx.PutBack(t.Context(), 0, r.status) })
	r.RegisterDelayedCallback(func() { r.decide(process.Reject, 0) }, 3*day)
	r.assertEnds(process.Rejected(pb.Reason_REASON_TERMINATED), 100)
	assert.Zero(t, outside.sent)
	assert.Empty(t, r.record().GetEntries())
}

func TestATransferBetweenOwnAccountsWaitsForItsDayAndItsFunds(t *testing.T) {
	r := newScheduled(t, &partners{}, true, 5*day)
	p := r.status.GetPayment()
	p.Scheme, p.Beneficiary, p.ExecutionDate = pb.Scheme_SCHEME_BOOK, &pb.Beneficiary{Account: "savings"}, "2027-01-28"
	r.expectAt(day, approval, noReason, r.approve)
	r.expectAt(4*day, schedule, noReason, func() {})
	r.expectAt(5*day+time.Hour, schedule, short, r.spend())
	r.assertEnds(process.Completed, 0)
	assert.Equal(t, "2027-01-28", r.record().GetPayment().GetExecutionDate())
}
