package store

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/process"
)

const surveyPage = 200

// EachOpen visits every record that has not ended. It runs before a deploy too, so it reads no new column.
func (db *DB) EachOpen(ctx context.Context, visit func(Entry)) error {
	task := progress.Begin(ctx, "Going through open processes")
	defer task.End()
	references, err := db.OpenReferences(ctx)
	if err != nil {
		return err
	}
	task.Expect(len(references))
	return db.EachOpenOf(ctx, references, func(e Entry) {
		visit(e)
		task.Add(1)
	})
}

// EachOpenOf visits those of the records that have not ended.
func (db *DB) EachOpenOf(ctx context.Context, references []process.Reference, visit func(Entry)) error {
	return db.each(ctx, references, func(e Entry) {
		if !process.Ended(e.Status) {
			visit(e)
		}
	})
}

func (db *DB) each(ctx context.Context, references []process.Reference, visit func(Entry)) error {
	for page := range slices.Chunk(references, surveyPage) {
		entries, err := db.Entries(ctx, page)
		if err != nil {
			return err
		}
		for _, e := range entries {
			visit(e)
		}
	}
	return nil
}

// Damaged reads every record, and lists those that are damaged. It goes through each table in the order in which
// that is stored, and puts a record together with its decisions only if one of the rows is unsound.
func (db *DB) Damaged(ctx context.Context) (all []*DamageError, err error) {
	statuses, err := db.unsound(ctx, "Checking records", `SELECT reference, status, org, id, hidden FROM processes`,
		func(r *storedRow) []any {
			return []any{&r.name.Reference, &r.blob, &r.name.Key.Org, &r.name.Key.ID, &r.name.Key.Hidden}
		},
		func(r *storedRow) bool {
			e := Entry{Record: Record{Status: &pb.Status{}}}
			e.parse(r.name, r.blob)
			return e.Damage == nil && process.CheckStored(e.Status) == nil
		})
	if err != nil {
		return nil, err
	}
	decisions, err := db.unsound(ctx, "Checking decisions", `SELECT reference, decision FROM decisions`,
		func(r *storedRow) []any { return []any{&r.name.Reference, &r.blob} },
		func(r *storedRow) bool {
			d := &pb.Decision{}
			return proto.Unmarshal(r.blob, d) == nil && process.CheckStoredDecision(d) == nil
		})
	if err != nil {
		return nil, err
	}
	suspects := slices.Concat(statuses, decisions)
	slices.Sort(suspects)
	err = db.each(ctx, slices.Compact(suspects), func(e Entry) {
		if e.Damage != nil {
			all = append(all, e.Damage)
		}
	})
	return all, err
}

type storedRow struct {
	name DamageError
	blob []byte
}

// unsound reads a query's rows on one connection, and checks them on every processor.
func (db *DB) unsound(ctx context.Context, label, query string, columns func(*storedRow) []any, sound func(*storedRow) bool) (found []process.Reference, _ error) {
	task := progress.Begin(ctx, label)
	defer task.End()
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	var mu sync.Mutex
	var checks errgroup.Group
	checks.SetLimit(runtime.GOMAXPROCS(0))
	var row storedRow
	into := columns(&row)
	for more := true; more && err == nil; {
		page := make([]storedRow, 0, surveyPage)
		for len(page) < surveyPage && err == nil {
			if more = rows.Next(); !more {
				break
			}
			err = rows.Scan(into...)
			page = append(page, row)
		}
		checks.Go(func() error {
			for i := range page {
				if !sound(&page[i]) {
					mu.Lock()
					found = append(found, page[i].name.Reference)
					mu.Unlock()
				}
			}
			task.Add(len(page))
			return nil
		})
	}
	err = cmp.Or(checks.Wait(), err, rows.Err())
	return found, err
}
