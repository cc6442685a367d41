package activities_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

func (p payment) correct(t *testing.T, minor int64, try string) (ledger.Result, error) {
	t.Helper()
	receipt, err := p.ledger.Correct(t.Context(), ledger.Correction{
		Reference: p.hold.Reference, From: p.hold.Account, To: ledger.Key{Org: "platform", ID: "suspense-eur"}, Amount: money.Amount{Minor: minor, Currency: "EUR"},
	}, try, activities.Closing{}, running())
	return receipt.Result, err
}

func TestOneCorrectionNeverReportsAnothersSuccess(t *testing.T) {
	t.Parallel()
	p := newPayment(t)
	for _, c := range []struct {
		minor int64
		want  ledger.Result
	}{{10, ledger.Done}, {20, ledger.OtherCorrection}, {10, ledger.Done}} {
		result, err := p.correct(t, c.minor, "0.1")
		require.NoError(t, err)
		assert.Equal(t, c.want, result)
	}
}

func TestATerminatedWorkflowMakesNoCorrection(t *testing.T) {
	t.Parallel()
	p := newPayment(t)
	_, err := p.db.Recover(t.Context(), running(), transfer.Submitted)
	require.NoError(t, err)
	_, err = p.correct(t, 10, "0.1")
	require.ErrorIs(t, err, store.ErrTerminated)
	account, err := ledger.Get(t.Context(), p.db, p.hold.Account)
	require.NoError(t, err)
	assert.Equal(t, int64(100), account.Available.Minor)
}
