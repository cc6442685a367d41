package signing_test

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
	"github.com/sluice-gateway/sluice/internal/platform/signing"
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

	require.NoError(t, signing.CheckSecret(vector.Secret))
	header, err := signing.Sign(vector.Secret, vector.ID, at, body)
	require.NoError(t, err)
	assert.Equal(t, vector.Signature, header.Get("Webhook-Signature"))
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(at)) // sets the fake clock
		require.NoError(t, signing.Verify([]string{vector.Secret}, header, body))
	})
}

func TestVerifyTakesOnlyARecentSignatureByAKnownSecret(t *testing.T) {
	t.Parallel()
	old, current, body := signing.NewSecret(), signing.NewSecret(), []byte(`{"a":1}`)
	secrets := []string{old, current}
	signed := func(secret string, age time.Duration) http.Header {
		header, err := signing.Sign(secret, "evt_1", time.Now().Add(-age), body)
		require.NoError(t, err)
		return header
	}
	renamed := signed(current, 0)
	renamed.Set(signing.HeaderID, "evt_2")

	require.NoError(t, signing.Verify(secrets, signed(old, 0), body))
	require.NoError(t, signing.Verify(secrets, signed(current, 4*time.Minute), body))
	for name, err := range map[string]error{
		"another secret":  signing.Verify(secrets, signed(signing.NewSecret(), 0), body),
		"no secrets":      signing.Verify([]string{}, signed(current, 0), body),
		"too old":         signing.Verify(secrets, signed(current, 6*time.Minute), body),
		"from the future": signing.Verify(secrets, signed(current, -6*time.Minute), body),
		"a respaced body": signing.Verify(secrets, signed(current, 0), []byte(`{"a": 1}`)),
		"another id":      signing.Verify(secrets, renamed, body),
		"no headers":      signing.Verify(secrets, http.Header{}, body),
	} {
		require.Error(t, err, name)
	}
}

func TestAShortOrMalformedSecretIsRefused(t *testing.T) {
	t.Parallel()
	require.NoError(t, signing.CheckSecret(signing.NewSecret()))
	for _, secret := range []string{"", "whsec_", signing.NewSecret() + "!", "whsec_" + base64.StdEncoding.EncodeToString(make([]byte, 23))} {
		require.Error(t, signing.CheckSecret(secret), secret)
	}
}
