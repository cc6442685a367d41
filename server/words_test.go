package server

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/yield"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func TestAWordFromAFileDoesNotPauseTheCallbacksInItsRound(t *testing.T) {
	t.Parallel()
	s := &Server{}
	s.words.Work = func(ctx context.Context, _ []word) ([]store.Acceptance, error) {
		yield.Here(ctx)
		return []store.Acceptance{{}}, nil
	}
	asked := false
	bulk := yield.When(t.Context(), func(context.Context) bool { asked = true; return false })
	require.NoError(t, s.takeWord(bulk, event{}, callback.TransferNoted))
	assert.False(t, asked)
}
