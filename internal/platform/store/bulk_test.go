package store_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/platform/yield"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestBulkWorkGivesWayOnlyToAnotherOrgsNewProcess(t *testing.T) {
	t.Parallel()
	db, s, began := storetest.Open(t), payment("acme", "p1"), time.Now()
	s.Reference, s.StartedAt = string(process.PaymentReference(process.KeyOf(s))), timestamppb.New(began)
	require.True(t, claim(t, db, s))
	before := began.Add(-time.Millisecond)
	assert.True(t, db.OthersBegan(t.Context(), "other", before))
	assert.False(t, db.OthersBegan(t.Context(), "acme", before))
	assert.False(t, db.OthersBegan(t.Context(), "other", began.Add(time.Millisecond)))
	process.End(s, process.Cancelled, began)
	save(t, db, 1, s)
	assert.False(t, db.OthersBegan(t.Context(), "other", before))
}

// An inbox would otherwise wait for each pay-in that it has just started.
func TestBulkWorkDoesNotGiveWayToWhatSluiceHasStarted(t *testing.T) {
	t.Parallel()
	db, before := storetest.Open(t), time.Now().Add(-time.Second)
	require.True(t, claim(t, db, payins.New(&pb.PayIn{Org: "acme", Rail: "bank", TransferId: "t1"}, process.Rules{})))
	assert.False(t, db.OthersBegan(t.Context(), "", before))
}

func TestTransactionsThatPauseLeaveConnectionsForOthers(t *testing.T) {
	t.Parallel()
	if storetest.Server() == nil {
		return
	}
	db, resume := storetest.Open(t), make(chan struct{})
	var begun, done sync.WaitGroup
	begun.Add(store.PostgresConnections)
	for range store.PostgresConnections {
		done.Go(func() {
			bulk := yield.When(t.Context(), func(context.Context) bool { <-resume; return false })
			assert.NoError(t, db.Write(t.Context(), func(tx store.Tx) error {
				begun.Done()
				begun.Wait()
				_, err := tx.ExecContext(bulk, `SELECT 1`)
				return err
			}))
		})
	}
	begun.Wait()
	// This ends before PostgreSQL would end the silent transactions.
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	_, err := store.One(ctx, db, store.Value[int], `SELECT 1`)
	close(resume)
	done.Wait()
	require.NoError(t, err)
}
