package store

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/process"
)

// DamageSearch is what a search for damaged records has found.
type DamageSearch struct {
	Found map[process.Reference]*DamageError
	// Whole is set if it has read every record.
	Whole bool
	// reached is the last reference that it has read, or empty at the end of the table.
	reached string
}

// SomeDamage reads up to so many records from where the last search stopped, and those that were damaged before.
// Where it cannot note its place, as in a database that is full, read-only or not yet migrated, it reads them all.
func (db *DB) SomeDamage(ctx context.Context, records int) (DamageSearch, error) {
	if s, err := db.continueSearch(ctx, records); err == nil {
		return s, nil
	}
	return db.AllDamage(ctx)
}

// AllDamage reads every record.
func (db *DB) AllDamage(ctx context.Context) (DamageSearch, error) {
	s, err := db.searchForDamage(ctx, "", math.MaxInt)
	if err == nil {
		// The answer is whole without the note, which only tells later searches.
		_ = db.noteSearch(ctx, s, nil)
	}
	return s, err
}

func (db *DB) continueSearch(ctx context.Context, records int) (s DamageSearch, err error) {
	reached, err := One(ctx, db, Value[string], `SELECT reached FROM damage_search`)
	if err != nil {
		return s, err
	}
	known, err := All(ctx, db, Value[process.Reference], `SELECT reference FROM damaged_records`)
	if err != nil {
		return s, err
	}
	if s, err = db.searchForDamage(ctx, reached, records); err != nil {
		return s, err
	}
	if err := db.each(ctx, known, s.look); err != nil {
		return s, err
	}
	return s, db.noteSearch(ctx, s, known)
}

func (db *DB) searchForDamage(ctx context.Context, after string, records int) (DamageSearch, error) {
	task := progress.Begin(ctx, "Checking records")
	defer task.End()
	s := DamageSearch{Found: map[process.Reference]*DamageError{}, reached: after}
	for records > 0 {
		size := min(records, surveyPage)
		entries, err := db.entriesAfter(ctx, s.reached, size)
		for _, e := range entries {
			s.look(e)
			s.reached = e.GetReference()
		}
		if task.Add(len(entries)); err != nil || len(entries) < size {
			s.Whole, s.reached = after == "" && err == nil, ""
			return s, err
		}
		records -= size
	}
	return s, nil
}

func (s DamageSearch) look(e Entry) {
	if e.Damage != nil {
		s.Found[e.Damage.Reference] = e.Damage
	}
}

// noteSearch stores the place with the findings, so searches that overlap may repeat records but lose none.
func (db *DB) noteSearch(ctx context.Context, s DamageSearch, reread []process.Reference) error {
	return db.Write(ctx, func(tx Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE damage_search SET reached = $1`, s.reached); err != nil {
			return err
		}
		if err := Keys("reread", reread).Exec(ctx, tx, `DELETE FROM damaged_records WHERE reference IN (SELECT reread FROM given)`); err != nil {
			return err
		}
		return Keys("found", slices.Collect(maps.Keys(s.Found))).Exec(ctx, tx,
			`INSERT INTO damaged_records (reference) SELECT found FROM given WHERE TRUE ON CONFLICT DO NOTHING`)
	})
}
