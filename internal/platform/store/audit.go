package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Deed is a change that a person makes outside any process.
type Deed struct {
	Org    process.Org
	By     process.Person
	Action pb.Action
	// Detail is kept for good, so it must hold no secret.
	Target, Detail string
}

// Audit records a deed. Call it in the transaction that makes the change, and only if something changes.
func (tx Tx) Audit(ctx context.Context, d Deed) error {
	through, err := json.Marshal(d.By[1:])
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO audit (at, id, org, actor, through, action, target, detail) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		time.Now().UnixMicro(), rand.Text(), d.Org, d.By[0], string(through), int32(d.Action), d.Target, d.Detail)
	return err
}

// auditOnce is Audit, unless the person has done the same before.
func (tx Tx) auditOnce(ctx context.Context, d Deed) error {
	done, err := One(ctx, tx, Value[bool], `SELECT EXISTS (SELECT 1 FROM audit WHERE org = $1 AND target = $2 AND action = $3 AND actor = $4)`,
		d.Org, d.Target, int32(d.Action), d.By[0])
	if err != nil || done {
		return err
	}
	return tx.Audit(ctx, d)
}

// ErrAuditPlace means that a filter's Before is not the Place of a record.
var ErrAuditPlace = errors.New("no place in the audit trail")

// AuditFilter chooses records.
type AuditFilter struct {
	// Org may be process.AllOrgs.
	Org process.Org
	// ForStaff includes the records that no customer may know of.
	ForStaff bool
	// From counts, and To does not. Either may be nil.
	From, To *timestamppb.Timestamp
	// Before is the Place of the last record that has been read, or empty.
	Before string
}

// Audited is a stored deed.
type Audited struct {
	*pb.AuditRecord
	// Place tells nothing of any other record.
	Place string
}

func scanAudited(row Row) (Audited, error) {
	var micros int64
	var id, through string
	r := &pb.AuditRecord{}
	if err := row.Scan(&micros, &id, &r.Org, &r.Actor, &through, (*int32)(&r.Action), &r.Target, &r.Detail); err != nil {
		return Audited{}, err
	}
	r.Time = timestamppb.New(time.UnixMicro(micros))
	return Audited{r, fmt.Sprint(micros, "_", id)}, json.Unmarshal([]byte(through), &r.Through)
}

// AuditTrail reads records, newest first.
func (db *DB) AuditTrail(ctx context.Context, f AuditFilter, limit int) ([]Audited, error) {
	// Rounding up keeps a bound on its side of a record that is less than a microsecond away.
	micros := func(t *timestamppb.Timestamp) int64 { return t.AsTime().Add(time.Microsecond - 1).UnixMicro() }
	before, id := int64(math.MaxInt64), ""
	if f.To != nil {
		before = micros(f.To)
	}
	if f.Before != "" {
		text, itsID, _ := strings.Cut(f.Before, "_")
		at, err := strconv.ParseInt(text, 10, 64)
		if err != nil || itsID == "" {
			return nil, ErrAuditPlace
		}
		if at < before {
			before, id = at, itsID
		}
	}
	where, args := `at >= $1 AND (at, id) < ($2, $3) AND ($4 OR action <> $5)`,
		[]any{micros(f.From), before, id, f.ForStaff, int32(pb.Action_ACTION_REVOKE_CLEARANCE), limit}
	if f.Org != process.AllOrgs {
		where, args = where+` AND org = $7`, append(args, f.Org)
	}
	return All(ctx, db, scanAudited, `SELECT at, id, org, actor, through, action, target, detail FROM audit WHERE `+where+` ORDER BY at DESC, id DESC LIMIT $6`, args...)
}

// protectAudit finishes migration 28.
func (db *DB) protectAudit(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `UPDATE audit SET at = $1 WHERE at = 0`, time.Now().UnixMicro()); err != nil {
		return err
	}
	return execAll(ctx, tx, db.speaks.appendOnly("audit", "audit_append_only", "the audit trail"))
}
