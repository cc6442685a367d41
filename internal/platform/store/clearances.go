package store

import (
	"context"
	"time"

	"golang.org/x/text/cases"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// A clearance covers a name in any letter case, and no other spelling of it.
func folded(name string) string { return cases.Fold().String(name) }

// PutClearance remembers a cleared hit. Put again after it was revoked, it stays revoked.
func (tx Tx) PutClearance(ctx context.Context, org process.Org, c *pb.Clearance) error {
	blob, err := proto.Marshal(c)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO clearances (org, id, name, hit, clearance) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		org, c.GetId(), folded(c.GetName()), c.GetHitId(), blob)
	return err
}

// Clearance reads the one in force for an org, a name and a list entry, or returns ErrNotFound.
func (db *DB) Clearance(ctx context.Context, org process.Org, name, hit string) (*pb.Clearance, error) {
	return One(ctx, db, Proto[pb.Clearance], `SELECT clearance FROM clearances WHERE org = $1 AND name = $2 AND hit = $3 AND revoked_at IS NULL
		ORDER BY id LIMIT 1`, org, folded(name), hit)
}

// Clearances lists those in force whose id sorts after another.
func (db *DB) Clearances(ctx context.Context, org process.Org, after string, limit int) ([]*pb.Clearance, error) {
	return All(ctx, db, Proto[pb.Clearance], `SELECT clearance FROM clearances WHERE org = $1 AND id > $2 AND revoked_at IS NULL ORDER BY id LIMIT $3`,
		org, after, limit)
}

// RevokeClearance ends a clearance, with any others of the same name and entry, or returns ErrNotFound.
func (db *DB) RevokeClearance(ctx context.Context, org process.Org, id, by string) error {
	return db.Write(ctx, func(tx Tx) error {
		c, err := One(ctx, tx, Proto[pb.Clearance], `SELECT clearance FROM clearances WHERE org = $1 AND id = $2`, org, id)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE clearances SET revoked_by = $1, revoked_at = $2
			WHERE org = $3 AND name = $4 AND hit = $5 AND revoked_at IS NULL`, by, time.Now().UnixMicro(), org, folded(c.GetName()), c.GetHitId())
		return err
	})
}
