package activities_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

// payment is a claimed payment of 0.40 EUR, from an account that has 1.00.
type payment struct {
	db     *store.DB
	ledger *activities.Ledger
	hold   ledger.Hold
}

func newPayment(t *testing.T) payment {
	t.Helper()
	db := storetest.Open(t)
	p := payment{db, &activities.Ledger{DB: db}, ledger.Hold{
		Reference: "SL1", Account: ledger.Key{Org: "acme", ID: "eur"}, Amount: money.Amount{Minor: 40, Currency: "EUR"},
	}}
	require.NoError(t, db.Write(t.Context(), func(tx store.Tx) error {
		if _, err := tx.Claim(t.Context(), running()); err != nil {
			return err
		}
		return ledger.Open(t.Context(), tx, p.hold.Account, money.Amount{Minor: 100, Currency: "EUR"})
	}))
	return p
}

func reserved(t *testing.T) payment {
	t.Helper()
	p := newPayment(t)
	receipt, err := p.ledger.Reserve(t.Context(), p.hold)
	require.NoError(t, err)
	require.Equal(t, ledger.Reserved, receipt.Result)
	return p
}

// running is the payment's status. Each attempt of an activity gets a copy of its own.
func running() *pb.Status {
	return &pb.Status{
		Org: "acme", Id: "p1", Reference: "SL1", Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_RUNNING,
		Process: &pb.Status_Payment{Payment: &pb.Payment{}},
	}
}
