package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	schema "go.temporal.io/server/schema/sqlite"
)

// Temporal has no migrations for SQLite, so a file opens only under the schema that made it.
const schemaVersion = schema.Version + "/" + schema.VisibilityVersion

func sqlConfig(file string, attributes map[string]string) *config.SQL {
	return &config.SQL{PluginName: sqlite.PluginName, DatabaseName: url.PathEscape(file), ConnectAttributes: attributes}
}

// durable syncs every commit. Checkpointing less often copies each busy page less often.
func durable(file string) *config.SQL {
	return sqlConfig(file, map[string]string{
		"mode": "rw", "journal_mode": "wal", "synchronous": "full", "busy_timeout": "5000", "cache_size": "-32000", "wal_autocheckpoint": "4000",
	})
}

// prepare makes the file if it is absent, and checks that it has this engine's schema.
func prepare(ctx context.Context, file string) error {
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		if err := create(ctx, file); err != nil {
			return fmt.Errorf("creating %s: %w", file, err)
		}
	}
	db, err := open(file)
	if err != nil {
		return err
	}
	defer db.Close()

	var version string
	if err := db.QueryRowContext(ctx, `SELECT version FROM sluice_engine`).Scan(&version); err != nil {
		return fmt.Errorf("%s is not an engine file of Sluice: %w", file, err)
	}
	if version != schemaVersion {
		return fmt.Errorf("%s has schema %s and this engine has %s: run the release that made the file", file, version, schemaVersion)
	}
	return nil
}

// create builds the file under another name, so that a crash leaves no half-made one.
func create(ctx context.Context, file string) error {
	draft := file + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	// The one synced write below makes all of this durable.
	unsynced := sqlConfig(draft, map[string]string{"mode": "rwc", "journal_mode": "memory", "synchronous": "off"})
	if err := schema.SetupSchema(unsynced); err != nil {
		return err
	}
	if err := addNamespace(unsynced); err != nil {
		return err
	}

	db, err := open(draft)
	if err != nil {
		return err
	}
	errIndexes := dropSearchIndexes(ctx, db)
	_, err = db.ExecContext(ctx, `CREATE TABLE sluice_engine AS SELECT ? AS version`, schemaVersion)
	if err := errors.Join(errIndexes, err, db.Close()); err != nil {
		return err
	}
	return os.Rename(draft, file)
}

// dropSearchIndexes spares each workflow two writes to some fifty indexes of search attributes, which
// Sluice does not set. A search by one of them still works, by a scan.
func dropSearchIndexes(ctx context.Context, db *sql.DB) error {
	var drops string
	if err := db.QueryRowContext(ctx, `SELECT group_concat('DROP INDEX ' || name, ';') FROM sqlite_schema
		WHERE type = 'index' AND tbl_name = 'executions_visibility' AND name LIKE 'by%' AND name NOT IN ('by_workflow_id', 'by_status')`,
	).Scan(&drops); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, "BEGIN;"+drops+";COMMIT")
	return err
}

func open(file string) (*sql.DB, error) {
	return sql.Open("sqlite", "file:"+url.PathEscape(file))
}
