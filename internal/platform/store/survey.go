package store

import (
	"context"
	"slices"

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
