package activities_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// partners screens and carries as it is set to, and counts what it is sent.
type partners struct {
	list                  screening.Result
	screenFails, sendLost error
	sent                  int
}

func (p *partners) Screen(context.Context, []process.Screenable) (screening.Result, error) {
	return p.list, p.screenFails
}

func (p *partners) Send(context.Context, rail.Transfer) (rail.Answer, error) {
	p.sent++
	return rail.Answer{State: rail.Pending}, p.sendLost
}

func (p *partners) LookUp(context.Context, process.Reference) (rail.Answer, error) {
	if p.sent == 0 {
		return rail.Answer{State: rail.NotFound}, nil
	}
	return rail.Answer{State: rail.Pending}, nil
}

func (p *partners) Recall(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	return p.LookUp(ctx, reference)
}

func (*partners) KeyLife() time.Duration { return keyLife }

var (
	clean  = screening.Result{ListVersion: "1"}
	listed = screening.Result{ListVersion: "2", Hits: []screening.Hit{{ID: "7"}}}
)

// express makes a first attempt.
func (p payment) express(t *testing.T, outside *partners) activities.Progress {
	t.Helper()
	return p.attempt(t, 1, outside)
}

// attempt runs the activity once, as the attempt with this number. Those before it fail without doing anything.
func (p payment) attempt(t *testing.T, number int32, outside *partners) (progress activities.Progress) {
	t.Helper()
	e := &activities.Express{
		Ledger: p.ledger, Screening: &activities.Screening{DB: p.db, Screener: outside},
		Rails: &activities.Rails{DB: p.db, Partners: map[process.Partner]rail.Rail{"bank": outside}},
	}
	env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	env.SetTestTimeout(time.Minute)
	env.RegisterActivityWithOptions(func(ctx context.Context) (activities.Progress, error) {
		if activity.GetInfo(ctx).Attempt != number {
			return activities.Progress{}, errors.New("the worker died")
		}
		return e.ReserveScreenSubmit(ctx, transfer.Order{Rail: "bank", Hold: p.hold, Transfer: rail.Transfer{Reference: p.hold.Reference}},
			process.Party{Texts: []process.Screenable{{Text: "Ada"}}})
	}, activity.RegisterOptions{Name: "express"})
	env.ExecuteWorkflow(func(ctx workflow.Context) error {
		options := workflow.ActivityOptions{StartToCloseTimeout: time.Minute, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: number}}
		return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), "express").Get(ctx, &progress)
	})
	assert.NoError(t, env.GetWorkflowError())
	return progress
}

func TestWhatExpressHandsBackIsNeverSentByALaterAttempt(t *testing.T) {
	t.Parallel()
	for cause, atFirst := range map[string]partners{"a hit": {list: listed}, "no screening": {screenFails: errors.New("502")}} {
		for order, attempts := range map[string][2]int32{"in order": {1, 2}, "the first attempt straggles": {2, 1}} {
			t.Run(cause+", "+order, func(t *testing.T) {
				t.Parallel()
				p, outside := newPayment(t), atFirst
				first := p.attempt(t, attempts[0], &outside)
				assert.Equal(t, ledger.Reserved, first.Receipt.Result)
				assert.Equal(t, outside.screenFails == nil, first.Findings != nil)
				assert.Len(t, first.Findings.GetHits(), len(outside.list.Hits))
				assert.Zero(t, first.Committed)

				outside.list, outside.screenFails = clean, nil
				assert.Zero(t, p.attempt(t, attempts[1], &outside).Committed)
				assert.Zero(t, outside.sent)
			})
		}
	}
}

func TestALaterAttemptLeavesTheSendToTheWorkflow(t *testing.T) {
	t.Parallel()
	outside := &partners{list: clean}
	progress := newPayment(t).attempt(t, 2, outside)
	assert.NotZero(t, progress.Committed)
	assert.Nil(t, progress.Answer)
	assert.Zero(t, outside.sent)
}

func TestWhatExpressMayHaveSentIsNeverHandedBackAsUnsent(t *testing.T) {
	t.Parallel()
	p, outside := newPayment(t), &partners{list: clean, sendLost: errors.New("the connection broke")}
	first := p.express(t, outside)
	assert.NotZero(t, first.Committed)
	assert.Nil(t, first.Answer)

	p.cancelled(t)
	outside.list = listed
	second := p.express(t, outside)
	assert.Equal(t, first.Committed, second.Committed)
	assert.Equal(t, clean.ListVersion, second.Findings.GetListVersion())
	assert.Empty(t, second.Findings.GetHits())
	assert.Nil(t, second.Answer, "the workflow looks it up")
	assert.Equal(t, 1, outside.sent)
}

func (p payment) cancelled(t *testing.T) {
	t.Helper()
	require.NoError(t, p.db.Write(t.Context(), func(tx store.Tx) error {
		return tx.PutDecisions([]store.Addressed{{Reference: p.hold.Reference, Decision: &pb.Decision{DecisionId: "d", Verdict: process.Cancel, Outcome: process.Pending}}})
	}))
}

func TestExpressStopsForADecisionThatIsYetToBeJudged(t *testing.T) {
	t.Parallel()
	p, outside := newPayment(t), &partners{list: clean}
	p.cancelled(t)
	assert.Zero(t, p.express(t, outside).Committed)
	assert.Zero(t, outside.sent)
}

func TestExpressSendsNothingWithoutTheMoney(t *testing.T) {
	t.Parallel()
	p, outside := newPayment(t), &partners{list: clean}
	p.hold.Amount.Minor = 101
	progress := p.express(t, outside)
	assert.Equal(t, ledger.InsufficientFunds, progress.Receipt.Result)
	assert.Nil(t, progress.Findings)
	assert.Zero(t, outside.sent)
}

func TestExpressWaitsForADecisionThatIsBeingStored(t *testing.T) {
	t.Parallel()
	p, outside := reserved(t), &partners{list: clean}
	done := make(chan activities.Progress, 1)
	require.NoError(t, p.db.Write(t.Context(), func(tx store.Tx) error {
		_, err := tx.Lock(t.Context(), p.hold.Reference)
		require.NoError(t, err)
		require.NoError(t, tx.PutDecisions([]store.Addressed{{Reference: p.hold.Reference, Decision: &pb.Decision{DecisionId: "d", Verdict: process.Reject, Outcome: process.Pending}}}))
		go func() { done <- p.express(t, outside) }()
		assert.Never(t, func() bool { return len(done) > 0 }, 300*time.Millisecond, 10*time.Millisecond)
		return nil
	}))
	assert.Zero(t, (<-done).Committed)
	assert.Zero(t, outside.sent)
}
