package store

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// DamageError names a record that cannot be read. It says nothing of any other.
type DamageError struct {
	Key       process.Key
	Reference process.Reference
	Cause     string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the record of %s/%s (%s) is damaged: %s", e.Key.Org, e.Key.ID, e.Reference, e.Cause)
}

// Entry is one of many records that were read together. If it is damaged, its status only names it.
type Entry struct {
	Record
	Damage *DamageError
	// Position is set by List.
	Position process.Position
}

const recordColumns = `org, id, hidden, reference, status, started`

func scanEntry(row Row) (Entry, error) { return scanEntryAnd(row) }

func scanEntryAnd(row Row, more ...any) (Entry, error) {
	e := Entry{Record: Record{Status: &pb.Status{}}}
	var name DamageError
	var blob []byte
	if err := row.Scan(append([]any{&name.Key.Org, &name.Key.ID, &name.Key.Hidden, &name.Reference, &blob, &e.Started}, more...)...); err != nil {
		return Entry{}, err
	}
	if proto.Unmarshal(blob, e.Status) != nil {
		e.damaged(name, "its status does not parse")
	} else if process.KeyOf(e.Status) != name.Key || process.ReferenceOf(e.Status) != name.Reference {
		e.damaged(name, "its status is not that of this process")
	}
	return e, nil
}

func (e *Entry) damaged(name DamageError, cause string) {
	name.Cause = cause
	e.Damage, e.Status = &name, &pb.Status{Org: string(name.Key.Org), Id: string(name.Key.ID), Reference: string(name.Reference)}
}

// complete attaches the decisions to entries, and marks those that make no sense.
func complete(ctx context.Context, q Querier, entries []Entry) error {
	records := make([]Record, len(entries))
	for i, e := range entries {
		records[i] = e.Record
	}
	together := attachDecisions(ctx, q, records...)
	if together != nil && !errors.Is(together, proto.Error) {
		return together
	}
	for i, e := range entries {
		if e.Damage != nil {
			continue
		}
		name := DamageError{Key: process.KeyOf(e.Status), Reference: process.ReferenceOf(e.Status)}
		var alone error
		if together != nil {
			alone = attachDecisions(ctx, q, e.Record)
		}
		if errors.Is(alone, proto.Error) {
			entries[i].damaged(name, "one of its decisions does not parse")
		} else if alone != nil {
			return alone
		} else if err := process.CheckStored(e.Status); err != nil {
			entries[i].damaged(name, err.Error())
		}
	}
	return nil
}

func allEntries(ctx context.Context, q Querier, query string, args ...any) ([]Entry, error) {
	entries, err := All(ctx, q, scanEntry, query, args...)
	if err != nil {
		return nil, err
	}
	return entries, complete(ctx, q, entries)
}
