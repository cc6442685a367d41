package compliance

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"golang.org/x/text/cases"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// A clearance covers a name in any letter case, and no other spelling of it.
func folded(name string) string { return cases.Fold().String(name) }

// putClearance leaves one that was revoked or has lapsed as it is.
func putClearance(ctx context.Context, tx store.Tx, org process.Org, c *pb.Clearance) error {
	blob, err := proto.Marshal(c)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO clearances (org, id, name, hit, clearance) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		org, c.GetId(), folded(c.GetName()), c.GetHitId(), blob)
	return err
}

const (
	selectClearances = `SELECT clearance, revoked_by, revoked_at, lapsed_at FROM clearances WHERE org = $1 AND `
	inForce          = `revoked_at IS NULL AND lapsed_at IS NULL`
)

func scanClearance(row store.Row) (*pb.Clearance, error) {
	var blob []byte
	var by sql.NullString
	var revoked, lapsed sql.NullInt64
	c := &pb.Clearance{}
	if err := row.Scan(&blob, &by, &revoked, &lapsed); err != nil {
		return nil, err
	}
	at := func(micros sql.NullInt64) *timestamppb.Timestamp {
		if !micros.Valid {
			return nil
		}
		return timestamppb.New(time.UnixMicro(micros.Int64))
	}
	err := proto.Unmarshal(blob, c)
	c.RevokedBy, c.RevokedAt, c.LapsedAt = by.String, at(revoked), at(lapsed)
	return c, err
}

// clearancesFor lists those in force for a hit's text and entry, on one bank account or on none.
func clearancesFor(ctx context.Context, db *store.DB, org process.Org, account string, hit *pb.Hit) ([]*pb.Clearance, error) {
	all, err := store.All(ctx, db, scanClearance, selectClearances+`name = $2 AND hit = $3 AND `+inForce+` ORDER BY id`, org, folded(hit.GetScreened()), hit.GetId())
	for _, c := range all {
		if err == nil && c.GetEntryVersion() == "" {
			err = complete(ctx, db, c, hit)
		}
	}
	return slices.DeleteFunc(all, func(c *pb.Clearance) bool { return c.GetAccount() != account }), err
}

// complete fills in a clearance from before they named an account and an entry, from the process in which it was given.
// All that was kept of the entry is the name that matched.
func complete(ctx context.Context, db *store.DB, c *pb.Clearance, hit *pb.Hit) error {
	record, err := db.RecordByReference(ctx, process.Reference(c.GetReference()))
	if _, damaged := errors.AsType[*store.DamageError](err); damaged || errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	then := process.KindOf(record.Status).Review(record.Status)
	if c.Account = then.Account; slices.ContainsFunc(then.Hits, func(h *pb.Hit) bool { return h.GetId() == hit.GetId() && h.GetName() == hit.GetName() }) {
		c.EntryVersion = hit.GetEntryVersion()
	}
	return nil
}

// clearanceOf returns the clearance that covers a hit, or nil. Those for the entry as it used to be lapse.
func clearanceOf(ctx context.Context, db *store.DB, org process.Org, account string, hit *pb.Hit) (*pb.Clearance, error) {
	found, err := clearancesFor(ctx, db, org, account, hit)
	if err != nil {
		return nil, err
	}
	for _, c := range found {
		if c.GetEntryVersion() == hit.GetEntryVersion() {
			return c, nil
		}
		if err := db.Exec(ctx, `UPDATE clearances SET lapsed_at = $1 WHERE org = $2 AND id = $3 AND `+inForce, time.Now().UnixMicro(), org, c.GetId()); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// Clearances lists an org's clearances whose id sorts after another: all, or those in force.
func Clearances(ctx context.Context, q store.Querier, org process.Org, all bool, after string, limit int) ([]*pb.Clearance, error) {
	return store.All(ctx, q, scanClearance, selectClearances+`id > $2 AND ($3 OR `+inForce+`) ORDER BY id LIMIT $4`, org, after, all, limit)
}

// Revoke ends a clearance, with any others of the same name and entry, or returns store.ErrNotFound.
func Revoke(ctx context.Context, db *store.DB, org process.Org, id, by string) error {
	return db.Write(ctx, func(tx store.Tx) error {
		c, err := store.One(ctx, tx, scanClearance, selectClearances+`id = $2`, org, id)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE clearances SET revoked_by = $1, revoked_at = $2 WHERE org = $3 AND name = $4 AND hit = $5 AND `+inForce,
			by, time.Now().UnixMicro(), org, folded(c.GetName()), c.GetHitId())
		return err
	})
}
