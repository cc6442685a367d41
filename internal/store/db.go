// Package store is Sluice's database: the claims, records, decisions and submissions.
// The ledger keeps its tables here too, so that a movement and its record share a transaction.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"

	_ "modernc.org/sqlite" // the "sqlite" driver
)

// ErrNotFound is returned for a row that does not exist.
var ErrNotFound = errors.New("not found")

// Querier runs statements: a DB outside any transaction, or a Tx.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Tx is a transaction that writes.
type Tx struct{ *sql.Tx }

// DB reads on many connections, and writes through Write.
type DB struct {
	Querier
	readers, writers *sql.DB
}

// Open opens Sluice's database, making or migrating it as needed.
func Open(ctx context.Context, file string) (*DB, error) {
	db, err := OpenSQLite(file)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", file, err), db.Close())
	}
	return db, nil
}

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
	return &DB{Querier: readers, readers: readers, writers: writers}, nil
}

// Close closes every connection.
func (db *DB) Close() error { return errors.Join(db.readers.Close(), db.writers.Close()) }

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.readers.PingContext(ctx) }

// Write runs change in a transaction, and commits it unless change fails.
func (db *DB) Write(ctx context.Context, change func(Tx) error) error {
	tx, err := db.writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(Tx{tx}); err != nil {
		return err
	}
	return tx.Commit()
}

// Exec runs one statement in a transaction of its own.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) error {
	_, err := db.writers.ExecContext(ctx, statement, args...)
	return err
}

// Changed runs a statement, and reports whether it touched a row.
func (tx Tx) Changed(ctx context.Context, statement string, args ...any) (bool, error) {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// Row is one row of a result.
type Row interface{ Scan(dest ...any) error }

// All runs a query and scans every row.
func All[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// One runs a query and scans its row, or returns ErrNotFound.
func One[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) (T, error) {
	one, err := scan(q.QueryRowContext(ctx, query, args...))
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return one, err
}

// Value scans a row of one column.
func Value[T any](row Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}
