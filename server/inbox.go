package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
)

const (
	pollInboxEvery = 500 * time.Millisecond
	warnOfInboxGap = time.Minute
)

// watchInboxes turns the files that banks send into events, until ctx ends.
func (s *Server) watchInboxes(ctx context.Context) {
	var watchers sync.WaitGroup
	for name, partner := range s.config.Partners {
		if partner.Files == nil {
			continue
		}
		inbox := &filerail.Inbox{
			Partner: name, Files: *partner.Files, DB: s.db, Log: s.log, AccountCurrency: s.world.AccountCurrency,
			Take: func(ctx context.Context, e filerail.Event) error { return s.takeFromFile(ctx, name, e) },
		}
		watchers.Go(func() { s.watchInbox(ctx, inbox) })
	}
	watchers.Wait()
}

func (s *Server) watchInbox(ctx context.Context, inbox *filerail.Inbox) {
	var warned time.Time
	for {
		if err := inbox.Poll(ctx, time.Now()); err != nil && ctx.Err() == nil && time.Since(warned) > warnOfInboxGap {
			s.log.WarnContext(ctx, "reading an inbox failed, and will run again", "partner", inbox.Partner, "error", err)
			warned = time.Now()
		}
		// A ticker would follow a slow round at once, too soon to see that a file is growing.
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInboxEvery):
		}
	}
}

// takeFromFile tells an event that is refused from one that an outage kept out.
func (s *Server) takeFromFile(ctx context.Context, partner process.Partner, e filerail.Event) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	free, err := s.replace(ctx, partner, e)
	if free && e.Type != "" {
		err = s.handler(e.Type)(ctx, event{Data: e.Data, partner: partner, id: e.ID})
	}
	refusal, isRefused := errors.AsType[*apiError](err)
	_, isInvalid := errors.AsType[process.Problems](err)
	switch {
	case isRefused && refusal.reason == idReused && (e.Type == callback.TransferDeclined || e.Type == callback.TransferReceived):
		// The same decline in other words, or the same credit now that the account in its text exists.
		return nil
	case isRefused || isInvalid:
		return filerail.Unplaced(err.Error())
	default:
		return err
	}
}
