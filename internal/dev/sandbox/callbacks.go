package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// letter is a callback that the sandbox owes. It stays in the outbox until it gets a 2xx.
type letter struct {
	row  int64
	id   string
	body []byte
}

func scanLetter(row store.Row) (l letter, err error) {
	err = row.Scan(&l.row, &l.id, &l.body)
	return l, err
}

// owe puts events in the outbox, in the transaction that made them true.
func owe(ctx context.Context, tx store.Tx, copies int, data callback.Data, events ...callback.Type) (owed []letter, err error) {
	for _, event := range events {
		l := letter{id: "evt_" + rand.Text()}
		if l.body, err = callback.Encode(event, data); err != nil {
			return nil, err
		}
		for range copies {
			if l.row, err = store.One(ctx, tx, store.Value[int64], `INSERT INTO outbox VALUES ($1, $2) RETURNING rowid`, l.id, l.body); err != nil {
				return nil, err
			}
			owed = append(owed, l)
		}
	}
	return owed, nil
}

// announce stores something, and tells of it unless it was there already.
func (s *Sandbox) announce(ctx context.Context, data callback.Data, events []callback.Type, insert func(store.Tx) (bool, error)) error {
	var owed []letter
	err := s.db.Write(ctx, func(tx store.Tx) error {
		news, err := insert(tx)
		if err == nil && news {
			owed, err = owe(ctx, tx, 1, data, events...)
		}
		return err
	})
	if err == nil {
		s.deliver(owed)
	}
	return err
}

func (s *Sandbox) resume(ctx context.Context) error {
	owed, err := store.All(ctx, s.db, scanLetter, `SELECT rowid, id, body FROM outbox ORDER BY rowid`)
	for _, l := range owed {
		s.deliver([]letter{l})
	}
	return err
}

// deliver sends letters in order, each until it is taken. The channel closes after the last.
func (s *Sandbox) deliver(letters []letter) <-chan struct{} {
	done := make(chan struct{})
	s.deliveries.Go(func() {
		defer close(done)
		for _, l := range letters {
			pauses := backoff.NewExponentialBackOff()
			pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, 10*time.Second
			// Only Close ends the retries, and the letter then waits in the outbox.
			_, _ = backoff.Retry(s.life, func() (struct{}, error) { return struct{}{}, s.post(l) },
				backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
		}
	})
	return done
}

func (s *Sandbox) post(l letter) error {
	req, err := http.NewRequestWithContext(s.life, http.MethodPost, s.callbackURL, bytes.NewReader(l.body))
	if err != nil {
		return err
	}
	if req.Header, err = signing.Sign(s.secret, l.id, time.Now(), l.body); err != nil {
		return err
	}
	res, err := partner.HTTP.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	_, _ = io.Copy(io.Discard, res.Body)
	if res.StatusCode/100 != 2 {
		return partner.StatusError(res.StatusCode)
	}
	return s.write(func(tx store.Tx) error {
		tx.Queue(store.Do(`DELETE FROM outbox WHERE rowid = $1 AND id = $2`, l.row, l.id))
		return nil
	})
}
