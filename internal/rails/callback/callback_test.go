package callback_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func TestEncodeWritesTheDocumentedBody(t *testing.T) {
	t.Parallel()
	body, err := callback.Encode(callback.TransferSettled, callback.Data{Reference: "SL1", Amount: money.Amount{Minor: 12550, Currency: "EUR"}})
	require.NoError(t, err)
	assert.JSONEq(t, `{"type": "transfer.settled", "data": {"reference": "SL1", "amount": {"value": "125.50", "currency": "EUR"}}}`, string(body))
}
