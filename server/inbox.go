package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/reconciliations"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
)

const (
	pollInboxEvery = 500 * time.Millisecond
	warnOfInboxGap = time.Minute
)

// watchInboxes turns the files that banks send into events, until ctx ends.
func (s *Server) watchInboxes(ctx context.Context) {
	var inboxes []*filerail.Inbox
	for _, name := range slices.Sorted(maps.Keys(s.config.Partners)) {
		if files := s.config.Partners[name].Files; files != nil {
			inboxes = append(inboxes, s.inboxOf(name, *files))
		}
	}
	for _, inbox := range inboxes {
		inbox.Sharing = slices.DeleteFunc(slices.Clone(inboxes), func(other *filerail.Inbox) bool {
			return !shareMoney(s.config.Partners[inbox.Partner], s.config.Partners[other.Partner])
		})
	}
	var watchers sync.WaitGroup
	for _, inbox := range inboxes {
		watchers.Go(func() { s.watchInbox(ctx, inbox) })
	}
	watchers.Wait()
}

func (s *Server) inboxOf(partner process.Partner, files config.Files) *filerail.Inbox {
	account := files.Debtor.Account()
	return &filerail.Inbox{
		Partner: partner, Files: files, DB: s.db, Log: s.log, AccountCurrency: s.world.AccountCurrency, IsOurs: reconcile.AccountOf(account).SpeltAs,
		Take: func(ctx context.Context, e filerail.Event) error { return s.takeFromFile(ctx, partner, e) },
		TakeWords: func(ctx context.Context, words []filerail.Event) ([]error, error) {
			return s.takeWordsFromFile(ctx, partner, words)
		},
		Reconcile: func(ctx context.Context, file store.FileHash, name string) (process.Reference, error) {
			return s.reconcileFile(ctx, reconciliations.FromInbox(partner, account, string(file), name))
		},
	}
}

// shareMoney reports whether two partners pay one currency from one account, as by ACH and by wire.
// A US bank may have another routing number for each.
func shareMoney(a, b config.Partner) bool {
	return a.Files.Debtor.Account() == b.Files.Debtor.Account() && (a.Files.Debtor.IBAN != "" || a.Files.Debtor.SortCode == b.Files.Debtor.SortCode) &&
		slices.ContainsFunc(a.Currencies, func(c string) bool { return slices.Contains(b.Currencies, c) })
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

// reconcileFile starts a statement's reconciliation. The same file may have come before, under another name.
func (s *Server) reconcileFile(ctx context.Context, asked *pb.Status) (process.Reference, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	record, _, err := s.start(ctx, asked)
	if refusal, ok := errors.AsType[*apiError](err); ok && refusal.reason == idReused {
		record, _, err = s.start(ctx, record.Status)
	}
	return process.ReferenceOf(record.Status), err
}

func (s *Server) takeFromFile(ctx context.Context, partner process.Partner, e filerail.Event) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	free, err := s.replace(ctx, partner, e)
	if free && e.Type != "" {
		err = s.handler(e.Type)(ctx, event{Data: e.Data, partner: cmp.Or(e.Rail, partner), id: e.ID})
	}
	return s.placed(ctx, partner, e, err)
}

// wordsTimeout leaves time to signal a workflow for each word of a set.
const wordsTimeout = time.Minute

func (s *Server) takeWordsFromFile(ctx context.Context, partner process.Partner, events []filerail.Event) ([]error, error) {
	ctx, cancel := context.WithTimeout(ctx, wordsTimeout)
	defer cancel()
	words := make([]word, len(events))
	for i, e := range events {
		words[i] = word{event{Data: e.Data, partner: partner, id: e.ID}, e.Type}
	}
	failures, err := s.takeWords(ctx, words)
	for i := 0; err == nil && i < len(events); i++ {
		failures[i] = s.placed(ctx, partner, events[i], failures[i])
	}
	return failures, err
}

// placed tells an event that is refused from one that an outage kept out.
func (s *Server) placed(ctx context.Context, partner process.Partner, e filerail.Event, err error) error {
	refusal, isRefused := errors.AsType[*apiError](err)
	_, isInvalid := errors.AsType[process.Problems](err)
	isKnown := isRefused && refusal.reason == idReused
	switch {
	case isKnown && e.Type == callback.TransferReturned && e.Reason != "":
		// A statement has told of it first, and may not have said why.
		e.Type, e.ID = callback.TransferNoted, "returned "+e.Code
		return s.takeFromFile(ctx, partner, e)
	case isKnown && e.Type != callback.TransferSettled:
		// The same news in other words, or the same credit now that the account in its text exists.
		return nil
	case isRefused || isInvalid:
		return filerail.Unplaced(err.Error())
	default:
		return err
	}
}
