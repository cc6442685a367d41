// Package doctor looks for what is wrong and would not mend itself. It changes nothing, but to stop
// sends if it is the first to see that the stores differ.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Check names a sort of finding.
type Check string

// The checks.
const (
	NoWorker     Check = "no worker"
	Stuck        Check = "stuck"
	Retrying     Check = "retrying"
	NoWorkflow   Check = "no workflow"
	Stranded     Check = "items without a batch"
	OrphanHold   Check = "hold without a process"
	OutOfBalance Check = "out of balance"
	Damaged      Check = "damaged record"
	StoresDiffer Check = "stores differ"
	StaleList    Check = "stale list"
	ListFile     Check = "list file"
	Undelivered  Check = "undelivered"
)

const (
	workerPatience = 5 * time.Second
	// By now any server's sweep would have started it.
	startPatience = 30 * time.Second
	// A step has been failing for about a minute and a half.
	manyAttempts = 10
)

// Finding is one thing that is wrong.
type Finding struct {
	Check Check `json:"check"`
	// Subject is ORG/ID for a process or an account.
	Subject string `json:"subject"`
	Cause   string `json:"cause"`
	// Reference is set for a process.
	Reference process.Reference `json:"reference,omitempty"`
}

// Report is the result of an examination.
type Report struct {
	Open     int       `json:"open"`
	Findings []Finding `json:"findings"`
}

type examination struct {
	db       *store.DB
	temporal *temporalclient.Client

	mu     sync.Mutex
	report Report
}

// Examine runs every check. An error means that some could not be run.
func Examine(ctx context.Context, db *store.DB, temporal *temporalclient.Client) (Report, error) {
	e := &examination{db: db, temporal: temporal, report: Report{Findings: []Finding{}}}
	var checks errgroup.Group
	for _, check := range []func(context.Context) error{e.workers, e.stores, e.processes, e.items, e.records, e.balances, e.lists, e.files} {
		checks.Go(func() error { return check(ctx) })
	}
	err := checks.Wait()
	slices.SortFunc(e.report.Findings, func(a, b Finding) int { return strings.Compare(string(a.Check)+a.Subject, string(b.Check)+b.Subject) })
	return e.report, err
}

func (e *examination) found(check Check, subject string, reference process.Reference, format string, args ...any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.report.Findings = append(e.report.Findings, Finding{check, subject, fmt.Sprintf(format, args...), reference})
}

func (e *examination) workers(ctx context.Context) error {
	err := e.temporal.Ping(ctx)
	if err == nil {
		err = e.temporal.PingWorker(ctx, workerPatience)
	}
	if errors.Is(err, temporalclient.ErrNoWorker) {
		e.found(NoWorker, process.TaskQueue, "", "no worker took a task from this queue within %s", workerPatience)
		return nil
	}
	return err
}

func (e *examination) stores(ctx context.Context) error {
	marked, err := e.db.HasMarks(ctx)
	if marked {
		err = e.temporal.Survey(ctx, e.db)
	}
	if errors.Is(err, store.ErrStopped) {
		e.found(StoresDiffer, "all", "", "%s", err)
		return nil
	}
	return err
}

func (e *examination) processes(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	err := e.db.EachOpen(ctx, func(entry store.Entry) {
		if e.report.Open++; entry.Damage == nil {
			group.Go(func() error { return e.process(ctx, entry.Record) })
		}
	})
	return cmp.Or(group.Wait(), err)
}

func (e *examination) process(ctx context.Context, record store.Record) error {
	name, reference := record.GetOrg()+"/"+record.GetId(), process.ReferenceOf(record.Status)
	health, err := e.temporal.Inspect(ctx, record.Status)
	switch {
	case health.Stuck != "":
		e.found(Stuck, name, reference, "%s", health.Stuck)
	case health.Attempt >= manyAttempts:
		e.found(Retrying, name, reference, "attempt %d of a step; the last failed with: %s", health.Attempt, health.LastError)
	case errors.Is(err, temporalclient.ErrGone):
		// It may have ended, or been taken up again, since it was listed.
		young := !record.Started && !errors.Is(err, temporalclient.ErrClosed) && time.Since(record.GetStartedAt().AsTime()) < startPatience
		now, err := e.db.Record(ctx, process.KeyOf(record.Status))
		if err == nil && !process.Ended(now.Status) && now.GetRecoveries() == record.GetRecoveries() && !young {
			e.found(NoWorkflow, name, reference, "it has not ended, and no workflow runs it; any money that it holds stays held. `sluice status` hands it to an operator")
		}
		return err
	}
	return err
}

// items need no check while their batch is open: it is a process as any other.
func (e *examination) items(ctx context.Context) error {
	all, err := e.db.StrandedItems(ctx)
	for _, s := range all {
		e.found(Stranded, s.Name, s.Batch, "the batch is not open, and %d of its items are; any money that they hold stays held", s.Items)
	}
	return err
}

func (e *examination) records(ctx context.Context) error {
	damaged, err := e.db.Damaged(ctx)
	for _, d := range damaged {
		e.found(Damaged, fmt.Sprintf("%s/%s", d.Key.Org, d.Key.ID), d.Reference, "%s; its reference is %s", d.Cause, d.Reference)
	}
	return err
}

func (e *examination) balances(ctx context.Context) error {
	movements, errMovements := ledger.UnbalancedMovements(ctx, e.db)
	for _, key := range movements {
		e.found(OutOfBalance, key, "", "the movement's entries do not add up to zero")
	}
	accounts, errAccounts := ledger.UnbalancedAccounts(ctx, e.db)
	for _, account := range accounts {
		e.found(OutOfBalance, account, "", "the account's balances are not the sum of its entries")
	}
	holds, errHolds := ledger.OrphanHolds(ctx, e.db)
	for _, reference := range holds {
		name := string(reference)
		if record, err := e.db.RecordByReference(ctx, reference); err == nil {
			name = record.GetOrg() + "/" + record.GetId()
		}
		e.found(OrphanHold, name, reference, "money is held under the reference %s, and no open process will end the hold", reference)
	}
	return errors.Join(errMovements, errAccounts, errHolds)
}
