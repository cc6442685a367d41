package workflows_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/screening"
	"github.com/sluice-gateway/sluice/workflows"
)

// These tests skip time, to see the default deadlines pass. The ledger and the record are real.

const day = 24 * time.Hour

// partners answers every call in one way.
type partners struct {
	hits  []screening.Hit
	state rail.State
	err   error
	// sendErr fails only a send, which is then as if it had not been made.
	sendErr error
	// screenErr fails a screening.
	screenErr error
	sent      int
}

func (p *partners) Screen(context.Context, []process.Screenable) (screening.Result, error) {
	return screening.Result{ListVersion: "1", Hits: p.hits}, p.screenErr
}

func (p *partners) Send(ctx context.Context, t rail.Transfer) (rail.Answer, error) {
	if p.sendErr != nil {
		return rail.Answer{}, p.sendErr
	}
	p.sent++
	return p.LookUp(ctx, t.Reference)
}

func (p *partners) LookUp(_ context.Context, reference process.Reference) (rail.Answer, error) {
	if p.sent == 0 {
		return rail.Answer{Reference: reference, State: rail.NotFound}, p.err
	}
	return rail.Answer{Reference: reference, State: p.state, Amount: money.Amount{Minor: 100, Currency: "EUR"}}, p.err
}

func (p *partners) Recall(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	answer, _ := p.LookUp(ctx, reference)
	return answer, nil
}

func (*partners) KeyLife() time.Duration { return time.Hour }

type rig struct {
	*testsuite.TestWorkflowEnvironment
	t      *testing.T
	db     *store.DB
	status *pb.Status
	hold   ledger.Hold
}

func newRig(t *testing.T, outside *partners, requireApproval bool) *rig {
	t.Helper()
	t.Parallel()
	db := storetest.Open(t)
	r := &rig{t: t, db: db}

	var err error
	r.status, err = process.Asked(&pb.StartRequest{Org: "demo", Id: "p", Process: &pb.StartRequest_Payment{Payment: &pb.Payment{
		Account: "eur", Amount: &pb.Money{Value: "1", Currency: "EUR"}, RequireApproval: requireApproval,
		Beneficiary: &pb.Beneficiary{Name: "Ada", Iban: "DE89370400440532013000"},
	}}}, process.Caller{Subject: "alice"})
	require.NoError(t, err)
	require.NoError(t, process.Check(r.status))
	r.hold = ledger.Hold{Reference: process.ReferenceOf(r.status), Account: ledger.Key{Org: "demo", ID: "eur"}, Amount: money.Amount{Minor: 100, Currency: "EUR"}}
	c := config.Default()
	c.Approval.Thresholds, c.Partners = map[string]string{"EUR": "10"}, map[process.Partner]config.Partner{"bank": {Currencies: []string{"EUR"}}}
	r.write(func(tx store.Tx) error { return ledger.Open(t.Context(), tx, r.hold.Account, r.hold.Amount) })
	require.NoError(t, process.KindOf(r.status).Admit(t.Context(), r.status, process.World{
		Rules: c.Rules(), AccountCurrency: func(context.Context, process.AccountKey) (money.Currency, error) { return "EUR", nil },
	}))
	r.write(func(tx store.Tx) error { _, err := tx.Claim(t.Context(), r.status); return err })

	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(quiet)
	r.TestWorkflowEnvironment = suite.NewTestWorkflowEnvironment().SetDataConverter(temporalclient.Plain)
	// The default of a second is a timed test, which a busy machine fails.
	r.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
	workflows.Register(r)
	r.RegisterActivity(&activities.Records{DB: db})
	express := &activities.Express{
		Ledger: &activities.Ledger{DB: db}, Screening: &activities.Screening{Screener: outside, DB: db},
		Rails: &activities.Rails{DB: db, Partners: map[process.Partner]rail.Rail{"bank": outside}},
	}
	for _, steps := range []any{express, express.Ledger, express.Screening, express.Rails} {
		r.RegisterActivity(steps)
	}
	return r
}

func (r *rig) write(change func(store.Tx) error) {
	r.t.Helper()
	require.NoError(r.t, r.db.Write(r.t.Context(), change))
}

func (r *rig) record() *pb.Status {
	r.t.Helper()
	record, err := r.db.Record(r.t.Context(), process.KeyOf(r.status))
	require.NoError(r.t, err)
	return record.Status
}

// decision is one on the open wait, stamped now.
func (r *rig) decision(by string, verdict pb.Verdict) *pb.Decision {
	wait := r.record().GetWait()
	return &pb.Decision{
		Reference: r.status.GetReference(), DecisionId: "d" + wait.GetId(), Actor: &pb.Actor{Subject: by, Org: "demo"},
		Time: timestamppb.New(r.Now()), Wait: wait.GetKind(), WaitId: wait.GetId(), Verdict: verdict,
	}
}

// decide signals a decision on the open wait, stamped some time before now.
func (r *rig) decide(verdict pb.Verdict, ago time.Duration) {
	d := r.decision("bob", verdict)
	d.Time = timestamppb.New(r.Now().Add(-ago))
	r.SignalWorkflow(process.DecideSignal, d)
}

// on has someone decide on a day, and expects the reason for which the process then waits.
func (r *rig) on(days time.Duration, reason pb.Reason, by string, verdict pb.Verdict) {
	r.RegisterDelayedCallback(func() {
		assert.Equal(r.t, reason, r.record().GetReason(), "on day %d", days)
		held, err := r.hold.IsOpen(r.t.Context(), r.db)
		require.NoError(r.t, err)
		assert.True(r.t, held)
		r.SignalWorkflow(process.DecideSignal, r.decision(by, verdict))
	}, days*day)
}

func (r *rig) assertEnds(want process.Ending, available int64) {
	r.t.Helper()
	r.ExecuteWorkflow(process.TraitsOf(r.status).Workflow, r.status)
	require.NoError(r.t, r.GetWorkflowError())
	record := r.record()
	assert.Equal(r.t, want, process.Ending{State: record.GetState(), Reason: record.GetReason()})
	account, err := ledger.Get(r.t.Context(), r.db, r.hold.Account)
	require.NoError(r.t, err)
	assert.Equal(r.t, []int64{available, 0}, []int64{account.Available.Minor, account.Held.Minor})
}

func TestApprovalExpiresAfterThreeDays(t *testing.T) {
	r := newRig(t, &partners{}, true)
	r.RegisterDelayedCallback(func() { assert.Equal(t, pb.State_STATE_WAITING, r.record().GetState()) }, 3*day-time.Minute)
	began := r.Now()
	r.assertEnds(process.Rejected(pb.Reason_REASON_APPROVAL_EXPIRED), 100)
	assert.WithinDuration(t, began.Add(3*day), r.Now(), time.Minute)
}

func TestADecisionStampedInTimeMayArriveAfterTheDeadline(t *testing.T) {
	r := newRig(t, &partners{state: rail.Settled}, true)
	r.RegisterDelayedCallback(func() {
		r.RegisterDelayedCallback(func() { r.decide(process.Approve, 1100*time.Millisecond) },
			r.record().GetWait().GetDeadline().AsTime().Sub(r.Now())+time.Second)
	}, day)
	r.assertEnds(process.Completed, 0)
}

func TestComplianceWaitsForAYear(t *testing.T) {
	r := newRig(t, &partners{hits: []screening.Hit{{ID: "1"}}, state: rail.Settled}, false)
	r.RegisterDelayedCallback(func() { assert.False(t, r.record().GetWait().GetOverdue()) }, day-time.Minute)
	r.RegisterDelayedCallback(func() {
		assert.True(t, r.record().GetWait().GetOverdue())
		r.decide(process.Approve, 0)
	}, 365*day)
	r.assertEnds(process.Completed, 0)
}

func TestOnlyTwoOperatorsReleaseMoneyThatMayHaveLeft(t *testing.T) {
	t.Parallel()
	for name, outside := range map[string]*partners{
		"the rail stays silent":     {state: rail.Pending},
		"the rail only ever fails":  {err: errors.New("502 Bad Gateway")},
		"the rail lost the request": {state: rail.NotFound},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, outside, false)
			r.status.Policy.SettlementTimeout.Seconds = 300
			r.on(365, pb.Reason_REASON_SETTLEMENT_UNKNOWN, "olga", process.Reject)
			r.on(366, pb.Reason_REASON_RELEASE_UNCONFIRMED, "olga", process.Reject)
			r.on(367, pb.Reason_REASON_RELEASE_UNCONFIRMED, "OL\u200bGA", process.Reject)
			r.on(368, pb.Reason_REASON_RELEASE_UNCONFIRMED, "otto", process.Reject)
			r.assertEnds(process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED), 100)
		})
	}
}

func TestTheDeadlinesLookUpFindsALostSettlement(t *testing.T) {
	outside := &partners{state: rail.Pending}
	r := newRig(t, outside, false)
	r.RegisterDelayedCallback(func() { outside.state = rail.Settled }, day)
	r.assertEnds(process.Completed, 0)
}

func TestAReleaseFollowsAHoldThatWasPosted(t *testing.T) {
	r := newRig(t, &partners{}, true)
	r.RegisterDelayedCallback(func() {
		r.write(func(tx store.Tx) error { _, err := r.hold.Post(t.Context(), tx, "bank", r.hold.Amount); return err })
	}, day)
	r.assertEnds(process.Completed, 0)
}

func TestAPostFollowsAHoldThatWasReleased(t *testing.T) {
	r := newRig(t, &partners{state: rail.Pending}, false)
	r.RegisterDelayedCallback(func() {
		r.write(func(tx store.Tx) error { _, err := r.hold.Release(t.Context(), tx); return err })
		r.decide(process.Approve, 0)
	}, day)
	r.assertEnds(process.Rejected(pb.Reason_REASON_ALREADY_RELEASED), 100)
}

func TestAnOperatorCannotReleaseWhatTheRailHasPaid(t *testing.T) {
	outside := &partners{state: rail.Pending}
	r := newRig(t, outside, false)
	r.RegisterDelayedCallback(func() { outside.state = rail.Settled }, time.Hour)
	r.on(1, pb.Reason_REASON_UNSPECIFIED, "olga", process.Reject)
	r.assertEnds(process.Completed, 0)
}

func TestARefusedOrderWaitsForAnOperatorWhoseRetrySendsIt(t *testing.T) {
	outside := &partners{state: rail.Settled, sendErr: fmt.Errorf("%w: 400", rail.ErrRefused)}
	r := newRig(t, outside, false)
	r.on(1, pb.Reason_REASON_RAIL_REFUSED, "olga", process.Retry)
	r.RegisterDelayedCallback(func() { outside.sendErr = nil }, day+time.Hour)
	r.on(2, pb.Reason_REASON_RAIL_REFUSED, "olga", process.Retry)
	r.assertEnds(process.Completed, 0)
	assert.Equal(t, 1, outside.sent)
}

func TestARetryDoesNotWaitForWhatTheRailDoesNotHave(t *testing.T) {
	r := newRig(t, &partners{state: rail.NotFound}, false)
	r.on(1, pb.Reason_REASON_SETTLEMENT_UNKNOWN, "olga", process.Retry)
	r.on(2, pb.Reason_REASON_SETTLEMENT_UNKNOWN, "olga", process.Approve)
	r.assertEnds(process.Completed, 0)
}

func TestAStoredRejectionStopsTheSendThoughItsSignalIsLost(t *testing.T) {
	for name, hits := range map[string][]screening.Hit{"clean": nil, "after a review": {{ID: "1"}}} {
		t.Run(name, func(t *testing.T) {
			outside := &partners{state: rail.Settled, hits: hits}
			r := newRig(t, outside, false)
			d := r.decision("bob", process.Reject)
			d.Wait, d.Outcome = pb.Wait_WAIT_APPROVAL, process.Pending
			r.write(func(tx store.Tx) error {
				return tx.PutDecisions([]store.Addressed{{Reference: r.hold.Reference, Decision: d}})
			})
			if hits != nil {
				r.on(1, pb.Reason_REASON_UNSPECIFIED, "carol", process.Approve)
			}
			r.assertEnds(process.Rejected(pb.Reason_REASON_APPROVAL_REJECTED), 100)
			assert.Zero(t, outside.sent)
		})
	}
}
