package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestEachOfferOfASetIsTakenAsItWouldBeAlone(t *testing.T) {
	t.Parallel()
	db, ctx := storetest.Open(t), t.Context()
	single, item, batch := process.NewReference(), process.NewReference(), process.NewReference()
	offer := func(to process.Reference, id, comment string) store.Offer {
		return store.Offer{Reference: to, PartnerWait: pb.Wait_WAIT_SETTLEMENT, Decision: &pb.Decision{
			DecisionId: id, Actor: &pb.Actor{Subject: "bank", Partner: true}, Verdict: process.Note, Comment: comment,
		}}
	}
	verifiers := offer(single, "v", "")
	verifiers.PartnerWait = pb.Wait_WAIT_VERIFICATION
	var all []store.Acceptance
	require.NoError(t, db.Write(ctx, func(tx store.Tx) (err error) {
		for reference, in := range map[process.Reference]*pb.InBatch{single: nil, item: {Reference: string(batch), Row: 1}} {
			_, err = tx.Claim(ctx, &pb.Status{
				Org: "acme", Id: string(reference), Reference: string(reference), Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_RUNNING,
				InBatch: in, Process: &pb.Status_Payment{Payment: &pb.Payment{Amount: money.Amount{Minor: 1, Currency: "EUR"}.Proto()}},
			})
			require.NoError(t, err)
		}
		all, err = tx.AcceptAll(ctx, []store.Offer{
			offer(single, "z", "first"), offer(item, "z", ""), offer(single, "z", "first"), offer(single, "z", "other"),
			offer(batch, "z", ""), verifiers, offer(single, "a", "second"),
		})
		return err
	}))
	for i, want := range []error{nil, nil, nil, store.ErrIDReused, store.ErrNotFound, store.ErrNotFound, nil} {
		assert.Equal(t, want, all[i].Err, i)
	}
	assert.Same(t, all[0].Decision, all[2].Decision)
	stored, err := store.All(ctx, db, store.Value[string], `SELECT id FROM decisions WHERE reference = $1 AND undelivered ORDER BY stamped_at, id`, single)
	require.NoError(t, err)
	assert.Equal(t, []string{"z", "a"}, stored)
	carrier, err := store.One(ctx, db, store.Value[process.Reference], `SELECT batch FROM decisions WHERE reference = $1 AND pending AND NOT undelivered`, item)
	require.NoError(t, err)
	assert.Equal(t, batch, carrier)
}
