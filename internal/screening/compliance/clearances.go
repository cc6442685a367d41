package compliance

import (
	"context"
	"database/sql"
	"errors"
	"maps"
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
	clearanceColumns = `clearance, revoked_by, revoked_at, lapsed_at`
	selectClearances = `SELECT ` + clearanceColumns + ` FROM clearances WHERE org = $1 AND `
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

// cover is a folded name, and the id of the entry that it hit.
type cover struct{ name, hit string }

func coverOf(hit *pb.Hit) cover { return cover{folded(hit.GetScreened()), hit.GetId()} }

func setOf(covers []cover) store.Set {
	return store.Given(covers, "folded, entry", func(c cover) []any { return []any{c.name, c.hit} })
}

const selectCovering = `SELECT ` + clearanceColumns + ` FROM given CROSS JOIN clearances WHERE org = $1 AND name = folded AND hit = entry`

// clearancesFor lists, for each hit, those in force for its text and entry, on its bank account or on none.
func clearancesFor(ctx context.Context, db *store.DB, org process.Org, found []finding) ([][]*pb.Clearance, error) {
	stored := map[cover][]*pb.Clearance{}
	for _, f := range found {
		stored[coverOf(f.hit)] = nil
	}
	all, err := store.AllOf(ctx, db, setOf(slices.Collect(maps.Keys(stored))), scanClearance, selectCovering+` AND `+inForce+` ORDER BY id`, org)
	if err != nil {
		return nil, err
	}
	for _, c := range all {
		key := cover{folded(c.GetName()), c.GetHitId()}
		stored[key] = append(stored[key], c)
	}
	each := make([][]*pb.Clearance, len(found))
	for i, f := range found {
		for _, c := range stored[coverOf(f.hit)] {
			if c.GetEntryVersion() == "" {
				c = proto.CloneOf(c)
				if err := complete(ctx, db, c, f.hit); err != nil {
					return nil, err
				}
			}
			if c.GetAccount() == f.Account {
				each[i] = append(each[i], c)
			}
		}
	}
	return each, nil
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

// applyClearances gives each hit the clearance that covers it, if any. Those for the entry as it used to be lapse.
func applyClearances(ctx context.Context, db *store.DB, org process.Org, found []finding) error {
	each, err := clearancesFor(ctx, db, org, found)
	if err != nil {
		return err
	}
	lapsed := map[string]bool{}
	for i, f := range found {
		for _, c := range each[i] {
			if c.GetEntryVersion() == f.hit.GetEntryVersion() {
				f.hit.Cleared = c
				break
			}
			lapsed[c.GetId()] = true
		}
	}
	// A clearance lapses once in its life, so these are few.
	for id := range lapsed {
		if err := db.Exec(ctx, `UPDATE clearances SET lapsed_at = $1 WHERE org = $2 AND id = $3 AND `+inForce, time.Now().UnixMicro(), org, id); err != nil {
			return err
		}
	}
	return nil
}

// Clearances lists an org's clearances whose id sorts after another: all, or those in force.
func Clearances(ctx context.Context, q store.Querier, org process.Org, all bool, after string, limit int) ([]*pb.Clearance, error) {
	return store.All(ctx, q, scanClearance, selectClearances+`id > $2 AND ($3 OR `+inForce+`) ORDER BY id LIMIT $4`, org, after, all, limit)
}

// Revoke ends a clearance, with any others of the same name and entry, or returns store.ErrNotFound.
func Revoke(ctx context.Context, db *store.DB, org process.Org, id string, by process.Person) error {
	return db.Write(ctx, func(tx store.Tx) error {
		c, err := store.One(ctx, tx, scanClearance, selectClearances+`id = $2`, org, id)
		if err != nil {
			return err
		}
		revoked, err := store.All(ctx, tx, scanClearance, `UPDATE clearances SET revoked_by = $1, revoked_at = $2
			WHERE org = $3 AND name = $4 AND hit = $5 AND `+inForce+` RETURNING `+clearanceColumns, by[0], time.Now().UnixMicro(), org, folded(c.GetName()), c.GetHitId())
		for _, c := range revoked {
			if err := tx.Audit(ctx, store.Deed{
				Org: org, By: by, Action: pb.Action_ACTION_REVOKE_CLEARANCE, Target: c.GetId(), Detail: "hit " + c.GetHitId() + " on " + c.GetName(),
			}); err != nil {
				return err
			}
		}
		return err
	})
}
