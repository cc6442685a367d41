package store

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"
)

// probePostgres writes a page's worth of rows, since a full disk still takes what fits into the pages that a table has.
// They are rolled back, and autovacuum frees their room.
func probePostgres(ctx context.Context, db *DB) error {
	tx, err := db.writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	_, err = tx.ExecContext(ctx, `INSERT INTO probes SELECT repeat('.', 400) FROM generate_series(1, 18)`)
	return err
}

// stagePostgres puts a megabyte aside, since VACUUM itself needs room.
func stagePostgres(ctx context.Context, db *DB, upload io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(upload), db.Exec(ctx,
		`INSERT INTO spare_room SELECT repeat('.', 400) FROM generate_series(1, 2304) WHERE NOT EXISTS (SELECT FROM spare_room)`)
}

func reclaimPostgres(ctx context.Context, db *DB, table string) error {
	vacuum := func() error {
		_, err := db.readers.ExecContext(ctx, `VACUUM (INDEX_CLEANUP ON) `+table)
		return err
	}
	const diskFull = "53100"
	err := vacuum()
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != diskFull {
		return err
	}
	// A backup that is under way holds a lock on every table.
	if err := db.Exec(ctx, `SET LOCAL lock_timeout = '2s'; TRUNCATE spare_room`); err != nil {
		return err
	}
	return vacuum()
}
