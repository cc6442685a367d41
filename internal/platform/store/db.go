// Package store is Sluice's database: the claims, records, decisions and events.
// Other packages keep their own tables in it, so that a movement and its record can share a transaction.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"

	"google.golang.org/protobuf/proto"
)

// ErrNotFound is returned for a row that does not exist.
var ErrNotFound = errors.New("not found")

// Refused reports whether the database turned a write down by one of its rules, so that trying again cannot help.
func Refused(err error) bool { return refusedBySQLite(err) || refusedByPostgres(err) }

// Querier runs statements: a DB outside any transaction, or a Tx.
type Querier interface {
	reader
	dialect() *dialect
	giveWay(context.Context)
}

type reader interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// DB reads on many connections, and writes through Write.
type DB struct {
	reader
	readers, writers *sql.DB
	speaks           dialect
	probed           lastProbe
	// paused counts the transactions that are giving way.
	paused atomic.Int32
}

func (db *DB) dialect() *dialect { return &db.speaks }

// Close closes every connection.
func (db *DB) Close() error { return errors.Join(db.readers.Close(), db.writers.Close()) }

// Reclaim clears a table's deleted and replaced rows off the disk, as far as that can be done while others work.
func (db *DB) Reclaim(ctx context.Context, table string) error {
	return db.speaks.reclaim(ctx, db, table)
}

// Exec runs one statement in a transaction of its own.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) error {
	return db.Write(ctx, func(tx Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// Row is one row of a result.
type Row interface{ Scan(dest ...any) error }

// All runs a query and scans every row.
func All[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	q.giveWay(ctx)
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

// Proto scans a row whose one column holds a message.
func Proto[M any, P interface {
	*M
	proto.Message
}](row Row) (P, error) {
	blob, err := Value[[]byte](row)
	if err != nil {
		return nil, err
	}
	message := P(new(M))
	return message, proto.Unmarshal(blob, message)
}
