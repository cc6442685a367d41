package callback_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func TestTheStandardWebhooksVector(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile(testenv.Data(t, "standard-webhooks", "vector.json"))
	require.NoError(t, err)
	var vector struct {
		Secret, ID, Payload, Signature string
		Timestamp                      int64
	}
	require.NoError(t, json.Unmarshal(content, &vector))
	at, body := time.Unix(vector.Timestamp, 0), []byte(vector.Payload)

	require.NoError(t, callback.CheckSecret(vector.Secret))
	header, err := callback.Sign(vector.Secret, vector.ID, at, body)
	require.NoError(t, err)
	assert.Equal(t, vector.Signature, header.Get("Webhook-Signature"))
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(at)) // sets the fake clock
		require.NoError(t, callback.Verify([]string{vector.Secret}, header, body))
	})
}

func TestVerifyTakesOnlyARecentSignatureByAKnownSecret(t *testing.T) {
	t.Parallel()
	old, current, body := callback.NewSecret(), callback.NewSecret(), []byte(`{"a":1}`)
	secrets := []string{old, current}
	signed := func(secret string, age time.Duration) http.Header {
		header, err := callback.Sign(secret, "evt_1", time.Now().Add(-age), body)
		require.NoError(t, err)
		return header
	}
	renamed := signed(current, 0)
	renamed.Set(callback.HeaderID, "evt_2")

	require.NoError(t, callback.Verify(secrets, signed(old, 0), body))
	require.NoError(t, callback.Verify(secrets, signed(current, 4*time.Minute), body))
	for name, err := range map[string]error{
		"another secret":  callback.Verify(secrets, signed(callback.NewSecret(), 0), body),
		"no secrets":      callback.Verify([]string{}, signed(current, 0), body),
		"too old":         callback.Verify(secrets, signed(current, 6*time.Minute), body),
		"from the future": callback.Verify(secrets, signed(current, -6*time.Minute), body),
		"a respaced body": callback.Verify(secrets, signed(current, 0), []byte(`{"a": 1}`)),
		"another id":      callback.Verify(secrets, renamed, body),
		"no headers":      callback.Verify(secrets, http.Header{}, body),
	} {
		require.Error(t, err, name)
	}
}

func TestAShortOrMalformedSecretIsRefused(t *testing.T) {
	t.Parallel()
	require.NoError(t, callback.CheckSecret(callback.NewSecret()))
	for _, secret := range []string{"", "whsec_", callback.NewSecret() + "!", "whsec_" + base64.StdEncoding.EncodeToString(make([]byte, 23))} {
		require.Error(t, callback.CheckSecret(secret), secret)
	}
}

func TestEncodeWritesTheDocumentedBody(t *testing.T) {
	t.Parallel()
	body, err := callback.Encode(callback.TransferSettled, callback.Data{Reference: "SL1", Amount: money.Amount{Minor: 12550, Currency: "EUR"}})
	require.NoError(t, err)
	assert.JSONEq(t, `{"type": "transfer.settled", "data": {"reference": "SL1", "amount": {"value": "125.50", "currency": "EUR"}}}`, string(body))
}
