package activities_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// stalling answers only for the test's own payment.
type stalling struct {
	partners
	reached chan error
}

func (s *stalling) LookUp(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	if reference == "SL1" {
		return s.partners.LookUp(ctx, reference)
	}
	s.reached <- nil
	<-ctx.Done()
	return rail.Answer{}, ctx.Err()
}

// fullRail has as many steps waiting as it has room for.
func (p payment) fullRail(t *testing.T) (*activities.Rails, *stalling) {
	t.Helper()
	bank := &stalling{partners{list: clean}, make(chan error, 1000)}
	rails := &activities.Rails{DB: p.db, Partners: map[process.Partner]rail.Rail{"bank": bank}, Calls: &activities.Calls{}}
	var waiting sync.WaitGroup
	t.Cleanup(waiting.Wait)
	for err := error(nil); err == nil; err = <-bank.reached {
		waiting.Go(func() {
			_, err := rails.LookUp(t.Context(), "bank", "another")
			bank.reached <- err
		})
	}
	return rails, bank
}

func TestAPaymentThatIsPutOffLeavesNoSubmission(t *testing.T) {
	t.Parallel()
	p := newPayment(t)
	rails, bank := p.fullRail(t)
	order := transfer.Order{Rail: "bank", Hold: p.hold, Transfer: rail.Transfer{Reference: p.hold.Reference}}
	express := &activities.Express{Ledger: p.ledger, Screening: &activities.Screening{DB: p.db, Screener: bank, Calls: rails.Calls}, Rails: rails}
	env := new(testsuite.WorkflowTestSuite).NewTestActivityEnvironment()
	env.RegisterActivity(express)
	value, err := env.ExecuteActivity(express.ReserveScreenSubmit, order, process.Party{Texts: []process.Screenable{{Text: "Ada"}}})
	require.NoError(t, err)
	var progress activities.Progress
	require.NoError(t, value.Get(&progress))
	assert.NotZero(t, progress.Committed)
	assert.Nil(t, progress.Answer)
	assert.Zero(t, progress.Pause, "a timer in the workflow would cost more than a try that is put off")

	_, err = rails.Submit(t.Context(), "bank", p.hold, order.Transfer)
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	require.True(t, ok, "%v", err)
	assert.Positive(t, failure.NextRetryDelay())
	assert.Zero(t, bank.sent)
	assert.True(t, p.begin(t, time.Now()).First, "the key's life has not begun")
}

func TestAStepWithFiveTriesAsksAFullRailBeforeItGivesUp(t *testing.T) {
	t.Parallel()
	rails, _ := newPayment(t).fullRail(t)
	for _, question := range []string{"LookUp", "Recall"} {
		env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
		env.RegisterActivity(rails)
		var answer rail.Answer
		began := env.Now()
		env.ExecuteWorkflow(func(ctx workflow.Context) error {
			options := workflow.ActivityOptions{StartToCloseTimeout: time.Minute, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 5}}
			return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), question, "bank", "SL1").Get(ctx, &answer)
		})
		require.NoError(t, env.GetWorkflowError())
		assert.Equal(t, rail.NotFound, answer.State)
		assert.Greater(t, env.Now().Sub(began), 4*partner.Timeout)
	}
}
