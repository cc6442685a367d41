// Package webhook delivers an org's events to its endpoints. It works from the database alone, apart
// from every workflow, so a dead endpoint holds up nothing but its own deliveries.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/url"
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
func Create(ctx context.Context, db *store.DB, keys codec.Codec, k Key, address string, by process.Person) (e Endpoint, secret string, err error) {
	sealed, err := keys.Seal(signing.NewSecret(), k.owner())
	if err != nil {
		return e, "", err
	}
	err = db.Write(ctx, func(tx store.Tx) error {
		created, err := tx.Changed(ctx, `INSERT INTO endpoints (org, id, url, created_by, secret_by, secret) VALUES ($1, $2, $3, $4, $4, $5) ON CONFLICT DO NOTHING`,
			k.Org, k.ID, address, by[0], sealed)
		if created {
			err = tx.Audit(ctx, k.deed(by, pb.Action_ACTION_CREATE_ENDPOINT, originOf(address)))
		}
		if err != nil {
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
		case e.URL != address:
			return ErrOtherURL
		case e.secretBy != by[0]:
			return ErrOthersSecret
		}
		secret, err = k.open(keys, e.secret)
		return err
	})
	return e, secret, err
}

func (k Key) deed(by process.Person, action pb.Action, detail string) store.Deed {
	return store.Deed{Org: k.Org, By: by, Action: action, Target: k.ID, Detail: detail}
}

// originOf leaves out a URL's path and query, where receivers put their tokens.
func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// change runs a statement on an endpoint's row, which is given its key first. It returns the URL, or store.ErrNotFound.
func (k Key) change(ctx context.Context, tx store.Tx, statement string, args ...any) (string, error) {
	return store.One(ctx, tx, store.Value[string], statement+` WHERE org = $1 AND id = $2 RETURNING url`, append([]any{k.Org, k.ID}, args...)...)
}

// Delete removes an endpoint and its deliveries. The endpoint goes last, so a call that is cut short can be
// made again, and leaves nothing for a new endpoint of the same id to inherit.
func Delete(ctx context.Context, db *store.DB, k Key, by process.Person) error {
	if err := deleteDeliveries(ctx, db, `org = $1 AND endpoint = $2`, k.Org, k.ID); err != nil {
		return err
	}
	return db.Write(ctx, func(tx store.Tx) error {
		address, err := k.change(ctx, tx, `DELETE FROM endpoints`)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM deliveries WHERE org = $1 AND endpoint = $2`, k.Org, k.ID); err != nil {
			return err
		}
		return tx.Audit(ctx, k.deed(by, pb.Action_ACTION_DELETE_ENDPOINT, originOf(address)))
	})
}

// Rotate gives an endpoint a new secret, each time that it is called.
func Rotate(ctx context.Context, db *store.DB, keys codec.Codec, k Key, by process.Person) (string, error) {
	secret := signing.NewSecret()
	sealed, err := keys.Seal(secret, k.owner())
	if err != nil {
		return "", err
	}
	return secret, db.Write(ctx, func(tx store.Tx) error {
		if _, err := k.change(ctx, tx, `UPDATE endpoints SET old_secret = secret, secret = $3, secret_by = $4, rotated_at = $5`,
			sealed, by[0], time.Now().UnixMicro()); err != nil {
			return err
		}
		return tx.Audit(ctx, k.deed(by, pb.Action_ACTION_ROTATE_SECRET, ""))
	})
}

// Resend owes an endpoint an event anew, also one from before the endpoint was made. It ends a pause that the endpoint asked for.
func Resend(ctx context.Context, db *store.DB, k Key, number int64, by process.Person) error {
	if _, err := Get(ctx, db, k); err != nil {
		return err
	}
	id, err := db.EventID(ctx, k.Org, number)
	if errors.Is(err, store.ErrNotFound) {
		return ErrNoEvent
	} else if err != nil {
		return err
	}
	return db.Write(ctx, func(tx store.Tx) error {
		// The endpoint is locked first, as in take.
		if _, err := k.change(ctx, tx, `UPDATE endpoints SET quiet_until = 0`); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO deliveries (org, endpoint, number, owed_since, due_at) VALUES ($1, $2, $3, $4, $4)
			ON CONFLICT (org, endpoint, number) DO UPDATE SET state = 1, retry = 0, owed_since = $4, due_at = $4`,
			k.Org, k.ID, number, time.Now().UnixMicro()); err != nil {
			return err
		}
		return tx.Audit(ctx, k.deed(by, pb.Action_ACTION_RESEND_EVENT, fmt.Sprintf("event %d, %s", number, id)))
	})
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
