package store_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

// trail reads one record at a time, and tells each by a field.
func trail(t *testing.T, db *store.DB, f store.AuditFilter, field func(*pb.AuditRecord) string) (all []string) {
	t.Helper()
	for {
		page, err := db.AuditTrail(t.Context(), f, 1)
		require.NoError(t, err)
		if len(page) == 0 {
			return all
		}
		all, f.Before = append(all, field(page[0].AuditRecord)), page[0].Place
	}
}

func TestTheAuditTrailIsPagedFilteredAndKept(t *testing.T) {
	t.Parallel()
	db, ctx, target := storetest.Open(t), t.Context(), (*pb.AuditRecord).GetTarget
	const rotate, revoke = pb.Action_ACTION_ROTATE_SECRET, pb.Action_ACTION_REVOKE_CLEARANCE
	// Two of them share a microsecond.
	require.NoError(t, db.Exec(ctx, `INSERT INTO audit (at, id, org, actor, action, target) VALUES (1, 'x', 'demo', 'ann', $1, 'a'),
		(2, 'x', 'demo', 'ann', $1, 'b'), (2, 'y', 'demo', 'ann', $1, 'c'), (3, 'x', 'demo', 'carol', $2, 'hidden'), (4, 'x', 'other', 'zed', $1, 'd')`,
		int32(rotate), int32(revoke)))
	require.Error(t, db.Write(ctx, func(tx store.Tx) error {
		return errors.Join(tx.Audit(ctx, store.Deed{Org: "demo", By: process.Person{"ann"}, Action: rotate, Target: "undone"}), assert.AnError)
	}))
	assert.Equal(t, []string{"c", "b", "a"}, trail(t, db, store.AuditFilter{Org: "demo"}, target))
	assert.Equal(t, []string{"d", "hidden", "c", "b", "a"}, trail(t, db, store.AuditFilter{Org: process.AllOrgs, ForStaff: true}, target))

	all, err := db.AuditTrail(ctx, store.AuditFilter{Org: "demo", ForStaff: true}, 9)
	require.NoError(t, err)
	assert.Equal(t, []string{"c", "b"}, trail(t, db, store.AuditFilter{Org: "demo", ForStaff: true, From: all[1].GetTime(), To: all[0].GetTime()}, target))
	_, err = db.AuditTrail(ctx, store.AuditFilter{Org: "demo", Before: "7"}, 1)
	require.ErrorIs(t, err, store.ErrAuditPlace)
	for _, statement := range []string{`UPDATE audit SET actor = 'bob'`, `DELETE FROM audit`} {
		require.ErrorContains(t, db.Exec(ctx, statement), "the audit trail is append-only")
	}
}

func TestAnUploadIsRecordedOnceForEachPerson(t *testing.T) {
	t.Parallel()
	db, now := storetest.Open(t), time.Now()
	upload := func(by process.Person) {
		_, _, err := db.Upload(t.Context(), "demo", by, strings.NewReader("rows"), now)
		require.NoError(t, err)
	}
	for _, by := range []process.Person{{"ann"}, {"ann"}, nil, {"bob"}, {"bob"}} {
		upload(by)
	}
	// The file has been dropped by then, so this brings it back.
	now = now.Add(25 * time.Hour)
	upload(process.Person{"ann"})
	assert.ElementsMatch(t, []string{"ann", "bob", "ann"}, trail(t, db, store.AuditFilter{Org: "demo"}, (*pb.AuditRecord).GetActor))
}

func TestWhoeverMendsAndLiftsAStopIsRecorded(t *testing.T) {
	t.Parallel()
	db, ctx := storetest.Open(t), t.Context()
	_, err := db.BindNamespace(ctx, "n", false)
	require.NoError(t, err)
	require.NoError(t, db.StopFor(ctx, time.Now(), "it is older"))
	require.NoError(t, db.BeginMend(ctx, "olga", "it is older"))
	for range 2 {
		require.NoError(t, db.LiftStop(ctx, store.Mark{Number: 1, SetAt: time.Now()}, "otto", ""))
	}
	assert.ElementsMatch(t, []string{"otto resume sends: it is older", "olga mend stores: it is older"},
		trail(t, db, store.AuditFilter{Org: process.Platform}, func(r *pb.AuditRecord) string {
			return r.GetActor() + " " + process.Word(r.GetAction()) + ": " + r.GetDetail()
		}))
}
