package activities_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

var (
	completing = activities.Closing{Expect: ledger.Posted, Ending: process.Completed, HistoryLength: 10}
	cancelling = activities.Closing{Expect: ledger.Released, Ending: process.Cancelled, HistoryLength: 10}
)

func (p payment) record(t *testing.T) *pb.Status {
	t.Helper()
	record, err := p.db.RecordByReference(t.Context(), p.hold.Reference)
	require.NoError(t, err)
	return record.Status
}

// end posts or releases, whichever the closing expects.
func (p payment) end(t *testing.T, c activities.Closing, s *pb.Status) (ledger.Receipt, error) {
	t.Helper()
	if c.Expect == ledger.Posted {
		return p.ledger.Post(t.Context(), p.hold, p.hold.Amount, c, s)
	}
	return p.ledger.Release(t.Context(), p.hold, c, s)
}

func TestTheExpectedAnswerWritesOneFinalRecordHoweverOftenItRuns(t *testing.T) {
	t.Parallel()
	for _, closing := range []activities.Closing{completing, cancelling} {
		p := reserved(t)
		receipt, err := p.end(t, closing, running())
		require.NoError(t, err)
		final := p.record(t)
		assert.Equal(t, closing.Ending.State, final.GetState())
		assert.Equal(t, receipt.At, final.GetEndedAt().AsTime())
		assert.Len(t, final.GetEntries(), len(receipt.Entries))

		_, err = p.end(t, closing, running())
		require.NoError(t, err)
		assert.True(t, proto.Equal(final, p.record(t)))
	}
}

func TestAnotherAnswerIsPassedOnAndWritesNoRecord(t *testing.T) {
	t.Parallel()
	for first, second := range map[activities.Closing]activities.Closing{completing: cancelling, cancelling: completing} {
		p := reserved(t)
		_, err := p.end(t, first, running())
		require.NoError(t, err)
		second.HistoryLength++
		receipt, err := p.end(t, second, running())
		require.NoError(t, err)
		assert.Equal(t, first.Expect, receipt.Result)
		assert.Equal(t, first.Ending.State, p.record(t).GetState())
	}
}

func TestNoMoneyMovesIfTheFinalRecordCannotBeWritten(t *testing.T) {
	t.Parallel()
	for _, closing := range []activities.Closing{completing, cancelling} {
		p, unwritable := reserved(t), running()
		unwritable.StartedBy = "\xff"
		_, err := p.end(t, closing, unwritable)
		require.ErrorContains(t, err, "UTF-8")
		open, err := p.hold.IsOpen(t.Context(), p.db)
		require.NoError(t, err)
		assert.True(t, open)
	}
}

func TestARefusalOfTheLedgerHasATypeOfItsOwn(t *testing.T) {
	t.Parallel()
	p := reserved(t)
	p.hold.Amount.Minor++
	var failure *temporal.ApplicationError
	_, err := p.end(t, completing, running())
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, activities.LedgerRefused, failure.Type())
	assert.False(t, failure.NonRetryable(), "the workflow says which steps give up: a release never does")
	assert.False(t, process.Ended(p.record(t)))
}
