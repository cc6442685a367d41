package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed migrations/*.sql
var migrations embed.FS

func (db *DB) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.writers, files,
		goose.WithGoMigrations(goose.NewGoMigration(2, &goose.GoFunc{RunTx: appendOnly}, nil)))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("its schema is version %d, from a newer release; this one knows %d", current, known)
	}
	return err
}

// appendOnly makes the database refuse any change to the ledger's past.
func appendOnly(ctx context.Context, tx *sql.Tx) error {
	for _, table := range []string{"movements", "entries"} {
		for _, change := range []string{"UPDATE", "DELETE"} {
			const trigger = `CREATE TRIGGER %[1]s_no_%[2]s BEFORE %[2]s ON %[1]s BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END`
			if _, err := tx.ExecContext(ctx, fmt.Sprintf(trigger, table, change)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Refused reports whether the database turned a write down by one of its rules, so that trying again cannot help.
func Refused(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_CONSTRAINT
}
