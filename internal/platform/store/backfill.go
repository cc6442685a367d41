package store

import (
	"context"
	"errors"
	"log/slog"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

const (
	backfillPage  = 500
	backfillRetry = 5 * time.Second
)

// Backfill fills a new table from the records that were stored before it, while the programs work. The migration that
// makes the table asks for it, by a row in the table backfills.
type Backfill struct {
	// Name is that row's.
	Name string
	// Fill gets each sound record once, in pages that mix orgs and kinds. A record may have changed since it was read,
	// so Fill must leave alone what a later write has stored.
	Fill func(ctx context.Context, tx Tx, records []*pb.Status) error
}

// Run works until the walk is done or ctx ends. Any number of programs can share it, and it goes on from where it was.
func (b Backfill) Run(ctx context.Context, db *DB, log *slog.Logger) {
	for ctx.Err() == nil {
		began := time.Now()
		err := b.page(ctx, db)
		if errors.Is(err, ErrNotFound) {
			return
		}
		// Resting as long as it worked leaves the database to the payments half of the time.
		rest := time.Since(began)
		if err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, "filling a table from the older records failed, and will be tried again", "table", b.Name, "error", err)
			rest = backfillRetry
		}
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
	}
}

// page does the next one, unless another program is quicker. It returns ErrNotFound once the walk is done.
func (b Backfill) page(ctx context.Context, db *DB) error {
	reached, err := One(ctx, db, Value[string], `SELECT reached FROM backfills WHERE name = $1`, b.Name)
	if err != nil {
		return err
	}
	entries, err := db.entriesAfter(ctx, reached, backfillPage)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return db.Exec(ctx, `DELETE FROM backfills WHERE name = $1`, b.Name)
	}
	return db.Write(ctx, func(tx Tx) error {
		mine, err := tx.Changed(ctx, `UPDATE backfills SET reached = $1 WHERE name = $2 AND reached = $3`, entries[len(entries)-1].GetReference(), b.Name, reached)
		if err != nil || !mine {
			return err
		}
		return b.Fill(ctx, tx, soundStatuses(entries))
	})
}

func soundStatuses(entries []Entry) (statuses []*pb.Status) {
	for _, e := range entries {
		if e.Damage == nil {
			statuses = append(statuses, e.Status)
		}
	}
	return statuses
}

func (db *DB) entriesAfter(ctx context.Context, reference string, limit int) ([]Entry, error) {
	return allEntries(ctx, db, `SELECT `+recordColumns+` FROM processes WHERE reference > $1 ORDER BY reference LIMIT $2`, reference, limit)
}
