package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// OpenSQLite opens a durable SQLite file, whatever its schema.
func OpenSQLite(file string) (*DB, error) {
	// SQLite would make the file readable by all, and gives its log files the same mode.
	created, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = created.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	dsn := "file:" + url.PathEscape(file) + "?_txlock=immediate&_pragma=busy_timeout(2500)" +
		"&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)&_pragma=recursive_triggers(on)"
	readers, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	writers, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	readers.SetMaxOpenConns(4)
	readers.SetMaxIdleConns(4)
	// SQLite has one writer. Queueing here is fair, and its own lock is polled with sleeps.
	writers.SetMaxOpenConns(1)
	return &DB{Querier: readers, readers: readers, writers: writers, dialect: dialect{
		name: goose.DialectSQLite3,
		lock: func(ctx context.Context) (func() error, error) {
			lock := flock.New(file + ".lock")
			_, err := lock.TryLockContext(ctx, 10*time.Millisecond)
			return lock.Close, err
		},
		appendOnly: func(table string) []string {
			const trigger = `CREATE TRIGGER %[1]s_no_%[2]s BEFORE %[2]s ON %[1]s BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END`
			return []string{fmt.Sprintf(trigger, table, "update"), fmt.Sprintf(trigger, table, "delete")}
		},
	}}, nil
}

func refusedBySQLite(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_CONSTRAINT
}
