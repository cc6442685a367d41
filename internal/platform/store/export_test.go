package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
)

// MakeAt makes a database with an earlier schema, and fills it by some statements.
func MakeAt(ctx context.Context, location string, version int64, statements string) error {
	db, err := connect(location)
	if err != nil {
		return err
	}
	err = db.speaks.alone(ctx, func(locked *sql.DB) error {
		provider, err := db.migrator(locked)
		if err == nil {
			_, err = provider.UpTo(ctx, version)
		}
		return err
	})
	for statement := range strings.SplitSeq(statements, ";") {
		err = errors.Join(err, db.Exec(ctx, statement))
	}
	return errors.Join(err, db.Close())
}

// Reader is what a database asks outside any transaction.
type Reader = reader

// Intercept puts another reader in front of the database's own.
func (db *DB) Intercept(wrap func(Reader) Reader) { db.reader = wrap(db.reader) }

// Index is for its benchmark.
var Index = index

// PostgresConnections is the size of the pool.
const PostgresConnections = postgresConnections
