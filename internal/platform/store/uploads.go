package store

import (
	"context"
	"errors"

	"github.com/sluice-gateway/sluice/internal/process"
)

// KeepFile reports whether an org has uploaded a file. If so, the file is kept for good from now on.
func (db *DB) KeepFile(ctx context.Context, org process.Org, hash string) (found bool, err error) {
	err = db.Write(ctx, func(tx Tx) error {
		_, err := One(ctx, tx, Value[string], `UPDATE uploads SET spare = FALSE WHERE hash = $1 AND org = $2 RETURNING hash`, hash, org)
		return err
	})
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}
