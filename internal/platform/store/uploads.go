package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// A customer's file is spare until a Start names it. These bound how long it is kept so, and how much of it.
const (
	spareTime  = 24 * time.Hour
	spareBytes = 1 << 30
	spareFiles = 1000
)

// ErrSpareFiles refuses an upload until the org's earlier ones are used, or have been dropped.
var ErrSpareFiles = errors.New("the org has 1 GiB or 1,000 files that no batch has used; each is dropped 24 hours after its upload")

// Upload stores a file for an org. An error of the reader is passed on. A failure leaves nothing behind, even if ctx has ended.
func (db *DB) Upload(ctx context.Context, org process.Org, by process.Person, r io.Reader, now time.Time) (hash FileHash, size int64, err error) {
	if err := db.makeRoom(ctx, org, now); err != nil {
		return "", 0, err
	}
	return db.putFile(ctx, r, func(ctx context.Context, tx Tx, hash FileHash, size int64) error {
		const insert = `INSERT INTO uploads (org, hash, spare, size, since) VALUES ($1, $2, $3, $4, $5) ON CONFLICT (hash, org) `
		row := []any{org, hash, org != process.Platform, size, now.UnixMilli()}
		isNew, err := tx.Changed(ctx, insert+`DO NOTHING`, row...)
		record := tx.Audit
		if err == nil && !isNew {
			record = tx.auditOnce
			_, err = tx.ExecContext(ctx, insert+`DO UPDATE SET since = excluded.since`, row...)
		}
		if err != nil || by == nil {
			return err
		}
		return record(ctx, Deed{Org: org, By: by, Action: pb.Action_ACTION_UPLOAD_FILE, Target: string(hash), Detail: fmt.Sprint(size, " bytes")})
	})
}

// PutFile stores, for good, a file of the platform's that no person has brought.
func (db *DB) PutFile(ctx context.Context, r io.Reader) (hash FileHash, size int64, err error) {
	return db.Upload(ctx, process.Platform, nil, r, time.Now())
}

// makeRoom drops every org's files that have been spare for too long. tidyChunks then finds their content.
func (db *DB) makeRoom(ctx context.Context, org process.Org, now time.Time) error {
	return db.Write(ctx, func(tx Tx) error {
		dropped, err := All(ctx, tx, Value[FileHash], `DELETE FROM uploads WHERE spare AND since < $1 RETURNING hash`, now.Add(-spareTime).UnixMilli())
		if err != nil {
			return err
		}
		for _, hash := range dropped {
			if _, err := tx.ExecContext(ctx, `DELETE FROM files WHERE hash = $1 AND NOT EXISTS (SELECT 1 FROM uploads WHERE hash = $1)`, hash); err != nil {
				return err
			}
		}
		full, err := One(ctx, tx, Value[bool], `SELECT COUNT(*) >= $2 OR COALESCE(SUM(size), 0) >= $3 FROM uploads WHERE org = $1 AND spare`, org, spareFiles, spareBytes)
		if err == nil && full {
			err = ErrSpareFiles
		}
		return err
	})
}

// KeepFile reports whether an org has uploaded a file. If so, the file is kept for good from now on.
func (db *DB) KeepFile(ctx context.Context, org process.Org, hash string) (found bool, err error) {
	err = db.Write(ctx, func(tx Tx) (err error) {
		found, err = tx.Changed(ctx, `UPDATE uploads SET spare = FALSE WHERE hash = $1 AND org = $2`, hash, org)
		return err
	})
	return found, err
}
