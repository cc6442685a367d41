package webhook

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

const oldSecretFor = 24 * time.Hour

func (k Key) owner() string { return "endpoint " + string(k.Org) + "/" + k.ID }

// isPlain tells a secret that was stored before schema 9, or by a server from then that is still running.
func isPlain(s codec.Sealed) bool { return strings.HasPrefix(string(s), "whsec_") }

func (k Key) open(keys codec.Codec, s codec.Sealed) (string, error) {
	if isPlain(s) {
		return string(s), nil
	}
	secret, err := keys.Open(s, k.owner())
	if err != nil {
		return "", fmt.Errorf("the secret of %s: %w", k.owner(), err)
	}
	return secret, nil
}

// signers are the current secret and, for a while after a rotation, the one before it.
func (e Endpoint) signers(keys codec.Codec) (current string, older []string, err error) {
	// A rotation is the way out when a secret's key is lost, so the old one may be unreadable.
	if old, err := e.open(keys, e.oldSecret); err == nil && time.Since(time.UnixMicro(e.rotatedAt)) < oldSecretFor {
		older = []string{old}
	}
	current, err = e.open(keys, e.secret)
	return current, older, err
}

func (k Key) reseal(keys codec.Codec, s codec.Sealed) (codec.Sealed, error) {
	if s == "" || keys.IsCurrent(s) {
		return s, nil
	}
	secret, err := k.open(keys, s)
	if err != nil {
		return s, err
	}
	return keys.Seal(secret, k.owner())
}

// Reseal puts every secret under the first key. One that no key opens is logged, and left for a program that has its key.
func Reseal(ctx context.Context, db *store.DB, keys codec.Codec, log *slog.Logger) error {
	all, err := store.All(ctx, db, scanEndpoint, selectEndpoints)
	if err != nil {
		return err
	}
	hadPlain := false
	for _, e := range all {
		secret, err := e.reseal(keys, e.secret)
		if err != nil {
			log.WarnContext(ctx, "an endpoint gets no deliveries until its key is back or its secret is rotated", "error", err)
		}
		old, _ := e.reseal(keys, e.oldSecret) // deliveries do without it
		if secret == e.secret && old == e.oldSecret {
			continue
		}
		// A rotation that came meanwhile stands.
		if err := db.Exec(ctx, `UPDATE endpoints SET secret = $4, old_secret = $5 WHERE org = $1 AND id = $2 AND secret = $3`,
			e.Org, e.ID, e.secret, secret, old); err != nil {
			return err
		}
		hadPlain = hadPlain || isPlain(e.secret) || isPlain(e.oldSecret)
	}
	if !hadPlain {
		return nil
	}
	return db.Reclaim(ctx, "endpoints")
}
