// Package signing makes and checks Standard Webhooks signatures, of partners' callbacks and of our own webhooks.
package signing

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// HeaderID holds the event's id, which stays the same when the event is sent again.
const HeaderID = webhooks.HeaderWebhookID

const (
	secretPrefix = "whsec_"
	// minSecretBytes is the least that the Standard Webhooks specification allows.
	minSecretBytes = 24
)

// NewSecret makes a signing secret.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// CheckSecret refuses a secret that is malformed or guessable.
func CheckSecret(secret string) error {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
	if err != nil || len(key) < minSecretBytes {
		return errors.New("a secret is whsec_ followed by the base64 of at least 24 bytes")
	}
	return nil
}

// Sign returns the headers of a callback, with a signature by each secret.
func Sign(secret, id string, at time.Time, body []byte, older ...string) (http.Header, error) {
	var signatures []string
	for _, secret := range append([]string{secret}, older...) {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		signature, err := signer.Sign(id, at, body)
		if err != nil {
			return nil, err
		}
		signatures = append(signatures, signature)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(HeaderID, id)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(at.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return header, nil
}

// Verify accepts a body that any of the secrets signed within five minutes of now.
func Verify[S ~string](secrets []S, header http.Header, body []byte) error {
	err := webhooks.ErrNoMatchingSignature
	for _, secret := range secrets {
		verifier, bad := webhooks.NewWebhook(string(secret))
		if bad != nil {
			return bad
		}
		if err = verifier.Verify(body, header); err == nil {
			return nil
		}
	}
	return err
}
