package store_test

import (
	"context"
	"crypto/rand"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

// These tests run alone: a full disk fails the checkpoints of the whole PostgreSQL server.
func TestADatabaseOnAFullDiskIsNotReady(t *testing.T) {
	disk := storetest.NewDisk(t, 32)
	db := openAt(t, disk.Location())
	require.NoError(t, db.Ping(t.Context()))
	empty := disk.Fill()
	require.Eventually(t, func() bool { return db.Ping(t.Context()) != nil }, 20*time.Second, 50*time.Millisecond)
	empty()
	require.Eventually(t, func() bool { return db.Ping(t.Context()) == nil }, 20*time.Second, 50*time.Millisecond)
}

func TestAFailedUploadGivesItsRoomBack(t *testing.T) {
	for name, megabytes := range map[string]int64{"the client goes": 4, "the disk fills": 64} {
		t.Run(name, func(t *testing.T) {
			disk := storetest.NewDisk(t, 32)
			db := openAt(t, disk.Location())
			before := disk.Free()
			ctx, leave := context.WithCancel(t.Context())
			defer leave()
			_, _, err := db.PutFile(ctx, io.MultiReader(io.LimitReader(rand.Reader, megabytes<<20), &store.ChunkReader{Next: func() ([]byte, error) {
				leave()
				return nil, ctx.Err()
			}}))
			require.Error(t, err)

			left, err := store.One(t.Context(), db, store.Value[int], `SELECT COUNT(*) FROM file_chunks`)
			require.NoError(t, err)
			assert.Zero(t, left)
			assert.InDelta(t, before, disk.Free(), 2<<20)
			require.NoError(t, db.Ping(t.Context()))
			_, size, err := db.PutFile(t.Context(), io.LimitReader(rand.Reader, 2<<20))
			require.NoError(t, err)
			assert.EqualValues(t, 2<<20, size)
		})
	}
}
