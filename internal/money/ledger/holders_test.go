package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAnAccountsHolderIsFromTheOnboardingThatOpenedIt(t *testing.T) {
	t.Parallel()
	db, opened, named := storetest.Open(t), ledger.Key{Org: "acme", ID: "eur"}, ledger.Key{Org: "acme", ID: "usd"}
	for _, name := range []string{"Acme Ltd", "Too Late Ltd"} {
		s := process.Begin(&pb.Status{
			Org: "acme", Id: name, Kind: pb.Kind_KIND_ONBOARDING, Process: &pb.Status_Onboarding{Onboarding: &pb.Onboarding{Holder: &pb.Party{Name: name}}},
		})
		require.NoError(t, db.Write(t.Context(), func(tx store.Tx) error {
			_, err := tx.Claim(t.Context(), s)
			if err == nil {
				_, err = ledger.Onboard(t.Context(), tx, process.ReferenceOf(s), opened, "EUR")
			}
			return err
		}))
	}
	world := process.World{Rules: process.Rules{Holders: map[ledger.Key]string{named: "Acme Inc"}}, OnboardedHolder: ledger.Holders(db)}
	for key, want := range map[ledger.Key]string{opened: "Acme Ltd", named: "Acme Inc", {Org: "acme", ID: "gbp"}: "acme"} {
		for range 2 {
			name, err := world.Holder(t.Context(), key)
			require.NoError(t, err)
			assert.Equal(t, want, name)
		}
	}
}
