// Package webhook delivers an org's events to its endpoints. It works from the database alone, apart
// from every workflow, so a dead endpoint holds up nothing but its own deliveries.
package webhook

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

const maxEndpoints = 10

// ErrOtherURL means that the endpoint's id is taken.
var ErrOtherURL = errors.New("the id belongs to an endpoint with another URL")

// ErrOthersSecret means that the endpoint exists, and its secret was made for someone else.
var ErrOthersSecret = errors.New("the endpoint exists, and its secret is shown only to whoever made it: rotate it to get a new one")

// ErrNoEvent means that the org has no event of that number.
var ErrNoEvent = errors.New("no such event")

// Key finds an endpoint.
type Key struct {
	Org process.Org
	ID  string
}

// Endpoint is where an org's events go.
type Endpoint struct {
	Key
	URL, CreatedBy string

	secret, oldSecret                               codec.Sealed
	secretBy                                        string
	rotatedAt, failingSince, restsUntil, quietUntil int64
}

// Proto leaves the secrets out.
func (e Endpoint) Proto() *pb.Endpoint {
	return &pb.Endpoint{Id: e.ID, Url: e.URL, CreatedBy: e.CreatedBy}
}

const selectEndpoints = `SELECT org, id, url, created_by, secret, old_secret, secret_by, rotated_at, failing_since, rests_until, quiet_until FROM endpoints `

func scanEndpoint(row store.Row) (e Endpoint, err error) {
	err = row.Scan(&e.Org, &e.ID, &e.URL, &e.CreatedBy, &e.secret, &e.oldSecret, &e.secretBy, &e.rotatedAt, &e.failingSince, &e.restsUntil, &e.quietUntil)
	return e, err
}

// Get reads an endpoint, or returns store.ErrNotFound.
func Get(ctx context.Context, q store.Querier, k Key) (Endpoint, error) {
	return store.One(ctx, q, scanEndpoint, selectEndpoints+`WHERE org = $1 AND id = $2`, k.Org, k.ID)
}

// List reads an org's endpoints.
func List(ctx context.Context, q store.Querier, org process.Org) ([]Endpoint, error) {
	return store.All(ctx, q, scanEndpoint, selectEndpoints+`WHERE org = $1 ORDER BY id`, org)
}

// Create registers an endpoint, and returns its secret. It does so again only for whoever made that secret.
func Create(ctx context.Context, db *store.DB, keys codec.Codec, k Key, url, by string) (e Endpoint, secret string, err error) {
	sealed, err := keys.Seal(signing.NewSecret(), k.owner())
	if err != nil {
		return e, "", err
	}
	err = db.Write(ctx, func(tx store.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO endpoints (org, id, url, created_by, secret_by, secret) VALUES ($1, $2, $3, $4, $4, $5) ON CONFLICT DO NOTHING`,
			k.Org, k.ID, url, by, sealed); err != nil {
			return err
		}
		all, err := List(ctx, tx, k.Org)
		if len(all) > maxEndpoints {
			return process.Invalid("id", "an org has at most %d endpoints", maxEndpoints)
		} else if err != nil {
			return err
		}
		switch e, err = Get(ctx, tx, k); {
		case err != nil:
			return err
		case e.URL != url:
			return ErrOtherURL
		case e.secretBy != by:
			return ErrOthersSecret
		}
		secret, err = k.open(keys, e.secret)
		return err
	})
	return e, secret, err
}

// change runs statements about an endpoint, which are given its key first. The first must touch a row.
func change(ctx context.Context, db *store.DB, k Key, args []any, statements ...string) error {
	return db.Write(ctx, func(tx store.Tx) error {
		for i, statement := range statements {
			if found, err := tx.Changed(ctx, statement, append([]any{k.Org, k.ID}, args...)...); err != nil {
				return err
			} else if !found && i == 0 {
				return store.ErrNotFound
			}
		}
		return nil
	})
}

// Delete removes an endpoint and its deliveries. The endpoint goes last, so a call that is cut short can be
// made again, and leaves nothing for a new endpoint of the same id to inherit.
func Delete(ctx context.Context, db *store.DB, k Key) error {
	if err := deleteDeliveries(ctx, db, `org = $1 AND endpoint = $2`, k.Org, k.ID); err != nil {
		return err
	}
	return change(ctx, db, k, nil, `DELETE FROM endpoints WHERE org = $1 AND id = $2`, `DELETE FROM deliveries WHERE org = $1 AND endpoint = $2`)
}

// Rotate gives an endpoint a new secret, each time that it is called.
func Rotate(ctx context.Context, db *store.DB, keys codec.Codec, k Key, by string) (string, error) {
	secret := signing.NewSecret()
	sealed, err := keys.Seal(secret, k.owner())
	if err != nil {
		return "", err
	}
	return secret, change(ctx, db, k, []any{sealed, by, time.Now().UnixMicro()},
		`UPDATE endpoints SET old_secret = secret, secret = $3, secret_by = $4, rotated_at = $5 WHERE org = $1 AND id = $2`)
}

// Resend owes an endpoint an event anew, also one from before the endpoint was made. It ends a pause that the endpoint asked for.
func Resend(ctx context.Context, db *store.DB, k Key, number int64) error {
	if _, err := Get(ctx, db, k); err != nil {
		return err
	}
	if _, err := db.EventID(ctx, k.Org, number); errors.Is(err, store.ErrNotFound) {
		return ErrNoEvent
	} else if err != nil {
		return err
	}
	if err := change(ctx, db, k, []any{number, time.Now().UnixMicro()}, `
		INSERT INTO deliveries (org, endpoint, number, owed_since, due_at) SELECT org, id, $3, $4, $4 FROM endpoints WHERE org = $1 AND id = $2
		ON CONFLICT (org, endpoint, number) DO UPDATE SET state = 1, retry = 0, owed_since = $4, due_at = $4`); err != nil {
		return err
	}
	return change(ctx, db, k, nil, `UPDATE endpoints SET quiet_until = 0 WHERE org = $1 AND id = $2`)
}

// Log lists an endpoint's deliveries of the events before a number, newest first.
func Log(ctx context.Context, db *store.DB, e Endpoint, before int64, limit int) ([]*pb.Delivery, error) {
	log, err := store.All(ctx, db, func(row store.Row) (*pb.Delivery, error) {
		var due, last int64
		d := &pb.Delivery{}
		err := row.Scan(&d.EventNumber, (*int32)(&d.State), &d.Attempts, &d.LastResult, &due, &last)
		if d.GetState() == pb.DeliveryState_DELIVERY_STATE_PENDING {
			d.NextAttemptAt = timestamppb.New(time.UnixMicro(max(due, e.quietUntil)))
		}
		if last > 0 {
			d.LastAttemptAt = timestamppb.New(time.UnixMicro(last))
		}
		return d, err
	}, `SELECT number, state, attempts, last_result, due_at, last_at FROM deliveries
		WHERE org = $1 AND endpoint = $2 AND number < $3 ORDER BY number DESC LIMIT $4`, e.Org, e.ID, before, limit)
	for _, d := range log {
		if d.EventId, err = db.EventID(ctx, e.Org, d.GetEventNumber()); err != nil {
			return nil, err
		}
	}
	return log, err
}
