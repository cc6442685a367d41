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
