package webhook

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

const (
	lookEvery = 200 * time.Millisecond
	// atOnce is how many deliveries one worker has under way to one endpoint.
	atOnce = 8
)

// Courier makes the deliveries. Any number can share a database.
type Courier struct {
	db     *store.DB
	keys   codec.Codec
	client *http.Client
	log    *slog.Logger
}

// NewCourier uses no proxy and follows no redirect, either of which would lead past the guard.
func NewCourier(db *store.DB, c config.Config, log *slog.Logger) (*Courier, error) {
	keys, err := codec.New(c.Encryption.Keys)
	if err != nil {
		return nil, err
	}
	client := *partner.HTTP
	client.Transport = &http.Transport{
		DialContext: (&net.Dialer{Control: Guard(c.Webhooks.AllowPrivate).Control}).DialContext, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: atOnce, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: 64 << 10,
	}
	return &Courier{db: db, keys: keys, client: &client, log: log}, nil
}

// Run delivers until ctx ends. Each endpoint has a goroutine of its own while something is due.
func (c *Courier) Run(ctx context.Context) {
	var busy sync.Map
	var rounds sync.WaitGroup
	defer rounds.Wait()
	rounds.Go(func() { c.keepPruning(ctx) })
	for ticker := time.Tick(lookEvery); ctx.Err() == nil; <-ticker {
		// The steps of processes report an outage of the database; this only has to outlast it.
		due, _ := c.due(ctx)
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

// serve goes on while the endpoint takes what it is sent.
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
		if err := c.note(ctx, e, results); err != nil || !anyTaken(results) {
			return err
		}
	}
}
