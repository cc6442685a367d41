// Package sftpcarrier carries files between a partner's local outbox and inbox and the bank's SFTP server.
// All that it must remember is in folders beside the drafts, where each step is one rename.
package sftpcarrier

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/yield"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Carrier is one worker's carrier for one partner. Any number may run on the same folders.
type Carrier struct {
	db      *store.DB
	partner process.Partner
	files   config.Files
	log     *slog.Logger
	pace    pace
	health  *health

	// failedAt sends a file that the bank refused to the back of the queue.
	failedAt map[string]time.Time
	seen     map[string]*sighting
}

type pace struct {
	// beat is between two looks at the local folders, and poll between two at the bank's.
	beat, poll time.Duration
	// still is how long a bank's file must not change. SFTP gives times in whole seconds.
	still time.Duration
	// retry is the pause after a failure.
	retry time.Duration
	// silence ends a connection, and absence another worker's turn.
	silence, absence time.Duration
}

// New makes the carrier of a partner whose files have SFTP set.
func New(db *store.DB, partner process.Partner, files config.Files, log *slog.Logger) *Carrier {
	log = log.With("partner", partner)
	return &Carrier{
		db: db, partner: partner, files: files.WithDefaults(), log: log, health: newHealth(log),
		failedAt: map[string]time.Time{},
		pace: pace{
			beat: 200 * time.Millisecond, poll: time.Second, still: time.Second,
			retry: 5 * time.Second, silence: 20 * time.Second, absence: 4 * time.Second,
		},
	}
}

// Run carries files until ctx ends. It outlasts every failure, and tells of each in the log and the metrics.
func (c *Carrier) Run(ctx context.Context) {
	c.takeTurns(ctx, func(ctx context.Context) {
		defer c.health.forget()
		c.stayConnected(ctx)
	})
}

func (c *Carrier) stayConnected(ctx context.Context) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 2*c.pace.beat, c.pace.retry
	for {
		bank, err := connect(ctx, *c.files.SFTP, c.pace.silence)
		if err == nil {
			c.health.note(ctx, connecting, nil)
			pauses.Reset()
			err = c.carry(ctx, bank)
		}
		c.health.note(ctx, connecting, err)
		pause := pauses.NextBackOff()
		if errors.Is(err, errLogin) {
			pause = 12 * c.pace.retry // banks lock a user who fails often
		}
		if !yield.Sleep(ctx, pause) {
			return
		}
	}
}

// carry returns why the connection ended.
func (c *Carrier) carry(ctx context.Context, bank *connection) error {
	defer bank.close()
	group, ctx := errgroup.WithContext(ctx)
	repeat := func(what task, round func() (pause time.Duration, err error)) {
		group.Go(func() error {
			for {
				pause, err := round()
				if bank.ended() == nil {
					c.health.note(ctx, what, err)
				}
				if !yield.Sleep(ctx, pause) {
					return nil
				}
			}
		})
	}
	tidy := false
	repeat(uploading, func() (time.Duration, error) {
		err := c.resolveClaims(ctx, bank)
		if err == nil {
			if !tidy {
				c.removeLeftovers(bank)
				tidy = true
			}
			err = c.sendAll(ctx, bank)
		}
		if err != nil {
			return c.pace.retry, err
		}
		return c.pace.beat, nil
	})
	repeat(fetching, func() (time.Duration, error) {
		err := c.fetchAll(ctx, bank)
		// A long list is asked for less often, but often enough to keep the connection from falling silent.
		return min(c.pace.poll*time.Duration(1+len(c.seen)/1000), c.pace.silence/2), err
	})
	group.Go(bank.wait)
	return group.Wait()
}

func (c *Carrier) path(names ...string) string {
	return filepath.Join(c.files.Drafts, "sftp", string(c.partner), filepath.Join(names...))
}
