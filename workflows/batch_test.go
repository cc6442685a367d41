package workflows_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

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
	"github.com/sluice-gateway/sluice/workflows"
)

// batchRig has a batch of one row of 1 EUR, and runs it one workflow run at a time.
type batchRig struct {
	*rig
	bank  *partners
	world process.World
}

func newBatchRig(t *testing.T, funds int64, executeOn string) batchRig {
	t.Helper()
	t.Parallel()
	ctx, db, c := t.Context(), storetest.Open(t), config.Default()
	c.Approval.Thresholds, c.Partners = map[string]string{"EUR": "10"}, map[process.Partner]config.Partner{"bank": {Currencies: []string{"EUR"}}}
	file, _, err := db.PutFile(ctx, strings.NewReader("name,iban,amount\nAda,DE89370400440532013000,1.00\n"))
	require.NoError(t, err)
	r := batchRig{&rig{t: t, db: db}, &partners{state: rail.Pending}, process.World{
		Rules: c.Rules(), AccountCurrency: ledger.Currencies(db), HasFile: func(context.Context, process.Org, string) (bool, error) { return true, nil },
	}}
	r.status = &pb.Status{Org: "demo", Id: "b", Kind: pb.Kind_KIND_BATCH, Process: &pb.Status_Batch{Batch: &pb.Batch{Account: "eur", File: string(file), ExecuteOn: executeOn}}}
	r.write(func(tx store.Tx) error {
		return ledger.Open(ctx, tx, ledger.Key{Org: "demo", ID: "eur"}, money.Amount{Minor: funds, Currency: "EUR"})
	})
	require.NoError(t, process.Check(r.status))
	require.NoError(t, process.KindOf(r.status).Admit(ctx, r.status, r.world))
	r.write(func(tx store.Tx) error { _, err := tx.Claim(ctx, r.status); return err })
	return r
}

// run reports whether the batch has continued as new.
func (r batchRig) run(prepare func()) bool {
	r.t.Helper()
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(quiet)
	r.TestWorkflowEnvironment = suite.NewTestWorkflowEnvironment().SetDataConverter(temporalclient.Plain).SetTestTimeout(time.Minute)
	r.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
	workflows.Register(r)
	r.RegisterActivity(&activities.Records{DB: r.db})
	r.RegisterActivity(&activities.Batches{
		World: r.world, Screening: &activities.Screening{Screener: r.bank, DB: r.db},
		Rails: &activities.Rails{DB: r.db, Partners: map[process.Partner]rail.Rail{"bank": r.bank}},
	})
	prepare()
	r.ExecuteWorkflow("batch", r.status)
	next, continued := errors.AsType[*workflow.ContinueAsNewError](r.GetWorkflowError())
	if continued {
		r.status = &pb.Status{}
		require.NoError(r.t, temporalclient.Plain.FromPayloads(next.Input, r.status))
	} else {
		require.NoError(r.t, r.GetWorkflowError())
	}
	return continued
}

func TestABatchLeavesALongHistoryBehindAndGoesOn(t *testing.T) {
	r := newBatchRig(t, 100, "")
	require.True(t, r.run(func() { r.SetCurrentHistoryLength(900) }))
	assert.Equal(t, pb.Phase_PHASE_SENDING, r.status.GetBatch().GetPhase())
	assert.Zero(t, r.bank.sent)

	require.True(t, r.run(func() {
		r.RegisterDelayedCallback(func() {
			r.SetCurrentHistoryLength(900)
			r.SignalWorkflow(process.WakeSignal, nil)
		}, day)
	}))
	deadline := r.status.GetWait().GetDeadline().AsTime()

	r.bank.state = rail.Settled
	require.False(t, r.run(func() {}))
	assert.WithinDuration(t, deadline, r.Now(), time.Hour, "the wait for the bank keeps its deadline")
	assert.Equal(t, 1, r.bank.sent)
	assert.Equal(t, pb.State_STATE_COMPLETED, r.record().GetBatch().GetStates()[0].GetState())
}

func TestAScheduledBatchHoldsAndSendsNothingBeforeItsDay(t *testing.T) {
	on := time.Now().AddDate(0, 0, 20).Format(time.DateOnly)
	for funds, want := range map[int64]pb.Reason{100: pb.Reason_REASON_UNSPECIFIED, 99: pb.Reason_REASON_INSUFFICIENT_FUNDS} {
		t.Run(want.String(), func(t *testing.T) {
			r := newBatchRig(t, funds, on)
			r.bank.state = rail.Settled
			require.False(t, r.run(func() {
				r.RegisterDelayedCallback(func() {
					account, err := ledger.Get(t.Context(), r.db, ledger.Key{Org: "demo", ID: "eur"})
					assert.NoError(t, err)
					assert.Zero(t, account.Held.Minor+int64(r.bank.sent))
					assert.Equal(t, pb.Wait_WAIT_SCHEDULE, r.record().GetWait().GetKind())
				}, 18*day)
			}))
			s := r.record()
			assert.Equal(t, want, s.GetReason())
			assert.EqualValues(t, funds/100, r.bank.sent)
			if due := s.GetPolicy().GetDue(); funds < 100 {
				assert.False(t, s.GetEndedAt().AsTime().Before(s.GetPolicy().GetLastTry().AsTime()))
			} else {
				assert.WithinDuration(t, due.AsTime(), s.GetEndedAt().AsTime(), time.Hour)
			}
		})
	}
}
