package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// dialect is the little in which the two databases differ.
type dialect struct {
	name      goose.Dialect
	hasArrays bool
	locking   string
	// send runs queued statements. If they are the transaction's last, it may commit it.
	send func(ctx context.Context, tx *sql.Tx, statements []Statement, last bool) error
	// alone runs migrate while no other process does.
	alone func(ctx context.Context, migrate func(*sql.DB) error) error
	// probe fails unless the database takes a write that needs room.
	probe func(context.Context, *DB) error
	// stage is the way of an upload into the database.
	stage func(ctx context.Context, db *DB, upload io.Reader) (io.ReadCloser, error)
	// reclaim does DB.Reclaim.
	reclaim func(ctx context.Context, db *DB, table string) error
	// appendOnly makes the database refuse any change to a table's rows. guard names its function, and what is the table in its words.
	appendOnly func(table, guard, what string) []string
}

func (db *DB) migrator(on *sql.DB) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(db.speaks.name, on, files, goose.WithGoMigrations(
		goose.NewGoMigration(2, &goose.GoFunc{RunTx: db.protectLedger}, nil),
		goose.NewGoMigration(29, &goose.GoFunc{RunTx: db.protectAudit}, nil)))
}

func notNewer(current, known int64) error {
	if current > known {
		return fmt.Errorf("its schema is version %d, from a newer release; this one knows %d", current, known)
	}
	return nil
}

// checkVersion only reads. Asking goose would make its table.
func (db *DB) checkVersion(ctx context.Context) error {
	provider, err := db.migrator(db.readers)
	if err != nil {
		return err
	}
	current, err := One(ctx, db, Value[int64], `SELECT MAX(version_id) FROM `+goose.DefaultTablename)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	return notNewer(current, sources[len(sources)-1].Version)
}

func (db *DB) migrate(ctx context.Context) error {
	return db.speaks.alone(ctx, func(locked *sql.DB) error {
		provider, err := db.migrator(locked)
		if err != nil {
			return err
		}
		current, known, err := provider.GetVersions(ctx)
		if err = cmp.Or(err, notNewer(current, known)); err != nil || current == known {
			return err
		}
		_, err = provider.Up(ctx)
		return err
	})
}

func (db *DB) protectLedger(ctx context.Context, tx *sql.Tx) error {
	return execAll(ctx, tx, append(db.speaks.appendOnly("movements", "append_only", "the ledger"), db.speaks.appendOnly("entries", "append_only", "the ledger")...))
}

func execAll(ctx context.Context, tx *sql.Tx, statements []string) error {
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
