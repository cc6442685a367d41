package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/callback"
	"github.com/sluice-gateway/sluice/internal/partner"
	"github.com/sluice-gateway/sluice/internal/store"
)

const (
	lookEvery = 200 * time.Millisecond
	// atOnce is how many deliveries one worker has under way to one endpoint.
	atOnce = 8
	// lease is how long a delivery belongs to the worker that took it, should that die.
	lease = partner.Timeout + 5*time.Second

	longestPause = time.Hour
	giveUpAfter  = 5 * 24 * time.Hour
	oldSecretFor = 24 * time.Hour
)

// Courier makes the deliveries. Any number can share a database.
type Courier struct {
	db     *store.DB
	client *http.Client
	log    *slog.Logger
}

// NewCourier uses no proxy and follows no redirect, either of which would lead past the guard.
func NewCourier(db *store.DB, guard Guard, log *slog.Logger) *Courier {
	client := *partner.HTTP
	client.Transport = &http.Transport{
		DialContext: (&net.Dialer{Control: guard.Control}).DialContext, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: atOnce, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: 64 << 10,
	}
	return &Courier{db: db, client: &client, log: log}
}

// Run delivers until ctx ends. Each endpoint has a goroutine of its own while something is due.
func (c *Courier) Run(ctx context.Context) {
	var busy sync.Map
	var rounds sync.WaitGroup
	defer rounds.Wait()
	for ticker := time.Tick(lookEvery); ctx.Err() == nil; <-ticker {
		// The steps of processes report an outage of the database; this only has to outlast it.
		due, _ := store.All(ctx, c.db, scanEndpoint, selectEndpoints+`WHERE EXISTS (SELECT 1 FROM deliveries
			WHERE state = 1 AND deliveries.org = endpoints.org AND endpoint = endpoints.id AND due_at <= $1)`, time.Now().UnixMicro())
		for _, e := range due {
			if _, taken := busy.LoadOrStore(e.Key, true); !taken {
				rounds.Go(func() {
					defer busy.Delete(e.Key)
					if err := c.serve(ctx, e.Key); err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrNotFound) {
						c.log.WarnContext(ctx, "webhook deliveries were put off", "org", e.Org, "error", err)
					}
				})
			}
		}
	}
}

type delivery struct {
	number, owedSince int64
}

// serve goes on while the endpoint takes what it is sent. A dead one gets a batch for each look, at most.
func (c *Courier) serve(ctx context.Context, k Key) error {
	for {
		e, taken, err := c.take(ctx, k)
		if err != nil || len(taken) == 0 {
			return err
		}
		results, errs := make([]attempt, len(taken)), make([]error, len(taken))
		var sends sync.WaitGroup
		for i, d := range taken {
			sends.Go(func() { results[i], errs[i] = c.send(ctx, e, d) })
		}
		sends.Wait()
		if err := errors.Join(errs...); err != nil {
			return err
		}
		if err := c.note(ctx, k, results); err != nil || !slices.ContainsFunc(results, func(a attempt) bool { return a.taken }) {
			return err
		}
	}
}

func (c *Courier) take(ctx context.Context, k Key) (e Endpoint, taken []delivery, err error) {
	now := time.Now()
	err = c.db.Write(ctx, func(tx store.Tx) error {
		// The lock on the endpoint makes workers take their batches in turn.
		if _, err := tx.ExecContext(ctx, `UPDATE endpoints SET url = url WHERE org = $1 AND id = $2`, k.Org, k.ID); err != nil {
			return err
		}
		if e, err = Get(ctx, tx, k); err != nil {
			return err
		}
		taken, err = store.All(ctx, tx, func(row store.Row) (d delivery, err error) {
			err = row.Scan(&d.number, &d.owedSince)
			return d, err
		}, `UPDATE deliveries SET due_at = $3 WHERE org = $1 AND endpoint = $2 AND number IN (
				SELECT number FROM deliveries WHERE state = 1 AND org = $1 AND endpoint = $2 AND due_at <= $4 ORDER BY due_at LIMIT $5)
			RETURNING number, owed_since`, k.Org, k.ID, now.Add(lease).UnixMicro(), now.UnixMicro(), atOnce)
		return err
	})
	return e, taken, err
}

type attempt struct {
	delivery
	taken  bool
	result string
}

// send returns an error only for Sluice's own failure.
func (c *Courier) send(ctx context.Context, e Endpoint, d delivery) (attempt, error) {
	event, err := store.One(ctx, c.db, store.Proto[pb.Event], `SELECT event FROM events WHERE org = $1 AND number = $2`, e.Org, d.number)
	if err != nil {
		return attempt{}, err
	}
	req, err := signed(ctx, e, event)
	if err != nil {
		return attempt{}, err
	}
	res, err := c.client.Do(req)
	if err != nil {
		return attempt{delivery: d, result: whyNot(err)}, ctx.Err()
	}
	defer res.Body.Close()
	_, _ = io.CopyN(io.Discard, res.Body, 4<<10)
	return attempt{delivery: d, taken: res.StatusCode/100 == 2, result: strconv.Itoa(res.StatusCode)}, nil
}

func signed(ctx context.Context, e Endpoint, event *pb.Event) (*http.Request, error) {
	body, err := protojson.MarshalOptions{EmitUnpopulated: true}.Marshal(event)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	var older []string
	if time.Since(time.UnixMicro(e.rotatedAt)) < oldSecretFor {
		older = []string{e.oldSecret}
	}
	req.Header, err = callback.Sign(e.Secret, event.GetId(), time.Now(), body, older...)
	return req, err
}

// whyNot is shown to the customer, so it tells nothing of the network that Sluice is in.
func whyNot(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unresolved || errors.Is(err, ErrPrivate):
		return "the name has no public address"
	case untrusted:
		return "the certificate is not trusted"
	case os.IsTimeout(err):
		return "no answer in " + partner.Timeout.String()
	default:
		return "the connection failed"
	}
}

// Next says what becomes of a delivery that failed after being owed for so long. Waiting that long
// again doubles each pause.
func Next(owed time.Duration) (pb.DeliveryState, time.Duration) {
	if owed > giveUpAfter {
		return pb.DeliveryState_DELIVERY_STATE_GIVEN_UP, 0
	}
	return pb.DeliveryState_DELIVERY_STATE_PENDING, min(longestPause, max(time.Second, owed))
}

func (c *Courier) note(ctx context.Context, k Key, attempts []attempt) error {
	now := time.Now()
	return c.db.Write(ctx, func(tx store.Tx) error {
		for _, a := range attempts {
			state, pause := Next(now.Sub(time.UnixMicro(a.owedSince)))
			if a.taken {
				state = pb.DeliveryState_DELIVERY_STATE_DELIVERED
			}
			// A resend that was asked for meanwhile has changed owed_since, and still stands.
			if _, err := tx.ExecContext(ctx, `UPDATE deliveries SET state = $1, due_at = $2, attempts = attempts + 1, last_at = $3, last_result = $4
				WHERE org = $5 AND endpoint = $6 AND number = $7 AND owed_since = $8`,
				int32(state), now.Add(pause).UnixMicro(), now.UnixMicro(), a.result, k.Org, k.ID, a.number, a.owedSince); err != nil {
				return err
			}
		}
		return nil
	})
}
