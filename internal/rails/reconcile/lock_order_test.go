package reconcile_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

func TestLinesInAnyOrderDoNotDeadlockWithABatch(t *testing.T) {
	t.Parallel()
	b, ctx := newFixture(t), t.Context()
	sent := []process.Reference{process.NewReference(), process.NewReference(), process.NewReference()}
	for _, reference := range sent {
		require.NoError(t, b.DB.Write(ctx, func(tx store.Tx) error {
			_, errClaim := tx.Claim(ctx, &pb.Status{
				Org: "acme", Id: string(reference), Reference: string(reference), Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_RUNNING, Version: 1,
				Process: &pb.Status_Payment{Payment: &pb.Payment{Rail: "bank", Amount: &pb.Money{Value: "1.00", Currency: "EUR"}}},
			})
			_, err := transfer.NoteSubmission(ctx, tx, reference, "bank", time.Now())
			return errors.Join(errClaim, err)
		}))
	}
	backwards := b.load(csvOf(debit(1, 1, string(sent[2]), ""), debit(1, 1, string(sent[1]), ""), debit(1, 1, string(sent[0]), "")))

	outcomes, waiting := make(chan error, 2), 0
	queueUp := func(work func() error) {
		go func() { outcomes <- work() }()
		// On SQLite they only wait for the one writer.
		if waiting++; storetest.Server() != nil {
			require.Eventually(t, func() bool {
				return b.count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") >= waiting
			}, 8*time.Second, 5*time.Millisecond)
		}
	}
	// Holding the middle record stops each of the two halfway.
	require.NoError(t, b.DB.Write(ctx, func(tx store.Tx) error {
		_, err := tx.Lock(ctx, sent[1])
		queueUp(func() error { return b.Match(ctx, 0, backwards.Rows) })
		queueUp(func() error {
			return b.DB.Write(ctx, func(tx store.Tx) error {
				_, err := tx.LockAll(ctx, sent)
				return err
			})
		})
		return err
	}))
	require.NoError(t, errors.Join(<-outcomes, <-outcomes))
}
