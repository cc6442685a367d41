// Package doctor looks for what is wrong and would not mend itself. It changes nothing, but to note
// how far it has searched for damage, and to stop sends if it is the first to see that the stores differ.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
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

const workerPatience = 5 * time.Second

// RecordsPerRun is how many records one examination reads in search of damage, beside the open ones.
const RecordsPerRun = 10_000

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
	// AllRecords is set if every record was read in search of damage.
	AllRecords bool `json:"allRecords"`
}

// Options change how much is examined.
type Options struct {
	// AskEach takes no list's word for a process that waits quietly.
	AskEach bool
	// AllRecords has every record read, however many there are.
	AllRecords bool
}

type examination struct {
	Options
	db       *store.DB
	temporal *temporalclient.Client

	mu     sync.Mutex
	report Report
}

// Examine runs every check. An error means that some could not be run.
func Examine(ctx context.Context, db *store.DB, temporal *temporalclient.Client, o Options) (Report, error) {
	e := &examination{Options: o, db: db, temporal: temporal, report: Report{Findings: []Finding{}}}
	var checks errgroup.Group
	for _, check := range []func(context.Context) error{e.workers, e.stores, e.items, e.records, e.balances, e.lists, e.files} {
		checks.Go(func() error { return check(ctx) })
	}
	err := checks.Wait()
	slices.SortFunc(e.report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(string(a.Check)+a.Subject, string(b.Check)+b.Subject), cmp.Compare(a.Reference, b.Reference))
	})
	// A damaged record that is open has been met twice.
	e.report.Findings = slices.Compact(e.report.Findings)
	return e.report, err
}

func (e *examination) found(check Check, subject string, reference process.Reference, format string, args ...any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.report.Findings = append(e.report.Findings, Finding{check, subject, fmt.Sprintf(format, args...), reference})
}

func (e *examination) workers(ctx context.Context) error {
	defer progress.Begin(ctx, "Waiting for a worker").End()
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

// stores goes on to the processes, since a record from another moment says nothing of its workflow.
func (e *examination) stores(ctx context.Context) error {
	marked, err := e.db.HasMarks(ctx)
	if marked {
		err = e.temporal.Survey(ctx, e.db)
	}
	inStep := err == nil
	if errors.Is(err, store.ErrStopped) {
		e.found(StoresDiffer, "all", "", "%s", err)
		err = nil
	}
	return cmp.Or(e.processes(ctx, e.AskEach || !inStep), err)
}

// items need no check while their batch is open: it is a process as any other.
func (e *examination) items(ctx context.Context) error {
	all, err := e.db.StrandedItems(ctx)
	for _, s := range all {
		e.found(Stranded, s.Name, s.Batch, "the batch is not open, and %d of its items are; any money that they hold stays held", s.Items)
	}
	return err
}

func (e *examination) records(ctx context.Context) (err error) {
	var search store.DamageSearch
	if e.AllRecords {
		search, err = e.db.AllDamage(ctx)
	} else {
		search, err = e.db.SomeDamage(ctx, RecordsPerRun)
	}
	for _, d := range search.Found {
		e.damaged(d)
	}
	e.report.AllRecords = search.Whole
	return err
}

func (e *examination) damaged(d *store.DamageError) {
	e.found(Damaged, fmt.Sprintf("%s/%s", d.Key.Org, d.Key.ID), d.Reference, "%s; its reference is %s", d.Cause, d.Reference)
}

func (e *examination) balances(ctx context.Context) error {
	defer progress.Begin(ctx, "Adding up the ledger").End()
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
