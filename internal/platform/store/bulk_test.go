package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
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
