package store

import (
	"context"
	"strconv"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Filter narrows a list. A zero field matches everything.
type Filter struct {
	Org       process.Org
	Kinds     []pb.Kind
	State     pb.State
	Waits     []pb.Wait
	Reference process.Reference
	// ApprovalOf, if set, narrows WAIT_APPROVAL to the processes of some kinds.
	ApprovalOf []pb.Kind
	// WithHidden includes what only staff see.
	WithHidden bool
	// From and Before bound the positions, and so the ages.
	From, Before process.Position
	// OldestFirst turns a List round, and After is then the last position of the page before. Search takes neither.
	OldestFirst bool
	After       process.Position
}

// Past is the filter for what follows a position, in its order.
func (f Filter) Past(last process.Position) Filter {
	if f.OldestFirst {
		f.After = last
	} else if f.Before == "" || last < f.Before {
		f.Before = last
	}
	return f
}

func (f Filter) order() string {
	if f.OldestFirst {
		return ` ORDER BY position`
	}
	return ` ORDER BY position DESC`
}

// sorts splits a filter by kind or state into one for each kind and state that it passes. Each of those is one range
// of an index, so a page takes no longer for the records that it passes over.
func (f Filter) sorts() (sorts []Filter) {
	kinds, states := f.Kinds, []pb.State{f.State}
	switch anyState := f.State == pb.State_STATE_UNSPECIFIED; {
	case len(f.Waits) > 0 || f.Reference != "" || anyState && len(kinds) == 0:
		return []Filter{f}
	case anyState:
		states = process.States()
	case len(kinds) == 0:
		kinds = process.KindEnums()
	}
	for _, kind := range kinds {
		for _, f.State = range states {
			f.Kinds = []pb.Kind{kind}
			sorts = append(sorts, f)
		}
	}
	return sorts
}

func (f Filter) where(args *arguments) string {
	// The items that a batch carries would crowd out all else.
	where := []string{"NOT carried"}
	if f.Reference != "" {
		where[0] = "TRUE"
	}
	if !f.WithHidden {
		where = append(where, "NOT hidden")
	}
	if f.Org != "" {
		where = append(where, "org = "+args.add(f.Org))
	}
	// Few processes wait, so the indexes of waits must win over those of kinds and states.
	unindexed := ""
	if len(f.Waits) > 0 {
		unindexed = " + 0"
	}
	if len(f.Kinds) > 0 {
		where = append(where, "kind"+unindexed+" IN "+list(args, numbers(f.Kinds)))
	}
	if f.State != pb.State_STATE_UNSPECIFIED {
		where = append(where, "state"+unindexed+" = "+args.add(int32(f.State)))
	}
	if len(f.Waits) > 0 {
		where = append(where, "wait > 0 AND wait IN "+list(args, numbers(f.Waits)))
	}
	if len(f.ApprovalOf) > 0 {
		where = append(where, "(wait <> "+args.add(int32(pb.Wait_WAIT_APPROVAL))+" OR kind IN "+list(args, numbers(f.ApprovalOf))+")")
	}
	if len(f.Reference) == shortReference {
		// An ACH entry has room for only the beginning of a reference.
		where = append(where, "reference BETWEEN "+args.add(f.Reference)+" AND "+args.add(f.Reference+"Z"))
	} else if f.Reference != "" {
		where = append(where, "reference = "+args.add(f.Reference))
	}
	if f.From != "" {
		where = append(where, "position >= "+args.add(f.From))
	}
	if f.Before != "" {
		where = append(where, "position < "+args.add(f.Before))
	}
	if f.OldestFirst {
		// Even an empty bound counts: rows that have no position yet would fill the first page.
		where = append(where, "position > "+args.add(f.After))
	}
	return strings.Join(where, " AND ")
}

// page is a query for the positions and references of a page.
func (f Filter) page(args *arguments, limit int) string {
	var ranges []string
	first := f.order() + ` LIMIT ` + args.add(limit)
	for _, sort := range f.sorts() {
		ranges = append(ranges, `SELECT * FROM (SELECT position, reference FROM processes WHERE `+sort.where(args)+first+`) AS sort`)
	}
	return strings.Join(ranges, ` UNION ALL `) + first
}

// List returns records, in the filter's order.
func (db *DB) List(ctx context.Context, f Filter, limit int) ([]Entry, error) {
	var args arguments
	// No page could follow a row that has no position yet.
	query := `SELECT ` + recordColumns + `, position FROM processes
		WHERE reference IN (SELECT reference FROM (` + f.page(&args, limit) + `) AS page) AND position || '' <> ''` + f.order()
	entries, err := All(ctx, db, func(row Row) (Entry, error) {
		var position process.Position
		e, err := scanEntryAnd(row, &position)
		e.Position = position
		return e, err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return entries, complete(ctx, db, entries)
}

// shortReference is the length of that beginning of a reference which also finds its process.
const shortReference = 15

// RecordByReference reads one record, or returns ErrNotFound.
func (db *DB) RecordByReference(ctx context.Context, reference process.Reference) (Record, error) {
	return oneRecord(ctx, db, selectByReference, reference)
}

// Progress is how far a record has come.
type Progress struct {
	Reference process.Reference
	Version   int64
	Ended     bool
}

// Progress reads the versions of many records.
func (db *DB) Progress(ctx context.Context, references []process.Reference) ([]Progress, error) {
	return AllOf(ctx, db, Keys("wanted", references), func(row Row) (p Progress, err error) {
		err = row.Scan(&p.Reference, &p.Version, &p.Ended)
		return p, err
	}, `SELECT reference, version, ended FROM given CROSS JOIN processes WHERE reference = wanted`)
}

// arguments collects the values of a statement that is built in parts.
type arguments []any

// add returns the value's placeholder.
func (a *arguments) add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

func list[T any](args *arguments, values []T) string {
	placeholders := make([]string, len(values))
	for i, value := range values {
		placeholders[i] = args.add(value)
	}
	return "(" + strings.Join(placeholders, ", ") + ")"
}

// numbers keeps a driver from sending an enum as its name.
func numbers[E ~int32](enums []E) []int32 {
	plain := make([]int32, len(enums))
	for i, value := range enums {
		plain[i] = int32(value)
	}
	return plain
}
