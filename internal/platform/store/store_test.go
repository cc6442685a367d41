package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

func payment(org, id string) *pb.Status {
	return &pb.Status{
		Org: org, Id: id, Reference: string(process.NewReference()), Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_RUNNING,
		Version: 1, Process: &pb.Status_Payment{Payment: &pb.Payment{}},
	}
}

func decision(actor string, outcome pb.Outcome) *pb.Decision {
	return &pb.Decision{DecisionId: "d1", Actor: &pb.Actor{Org: "acme", Subject: actor}, Time: timestamppb.Now(), Outcome: outcome}
}

func write(t *testing.T, db *store.DB, change func(store.Tx) error) {
	t.Helper()
	require.NoError(t, db.Write(t.Context(), change))
}

func claim(t *testing.T, db *store.DB, s *pb.Status) (taken bool) {
	t.Helper()
	write(t, db, func(tx store.Tx) (err error) {
		taken, err = tx.Claim(t.Context(), s)
		return err
	})
	return taken
}

func claimed(t *testing.T) (*store.DB, *pb.Status) {
	t.Helper()
	db, s := storetest.Open(t), payment("acme", "p1")
	require.True(t, claim(t, db, s))
	return db, s
}

func save(t *testing.T, db *store.DB, turn store.HistoryLength, s *pb.Status) {
	t.Helper()
	write(t, db, func(tx store.Tx) error { return tx.Save(t.Context(), turn, s) })
}

func record(t *testing.T, db *store.DB, s *pb.Status) store.Record {
	t.Helper()
	r, err := db.Record(t.Context(), process.KeyOf(s))
	require.NoError(t, err)
	return r
}

func TestAnIDIsClaimedOnceInEachOrg(t *testing.T) {
	t.Parallel()
	db, s := claimed(t)
	assert.False(t, claim(t, db, payment("acme", "p1")))
	assert.True(t, claim(t, db, payment("other", "p1")))
	assert.Equal(t, s.GetReference(), record(t, db, s).GetReference())
	_, err := db.Record(t.Context(), process.Key{Org: "third", ID: "p1"})
	require.ErrorIs(t, err, store.ErrNotFound)
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	t.Parallel()
	db, failure := storetest.Open(t), errors.New("failed")
	require.ErrorIs(t, db.Write(t.Context(), func(tx store.Tx) error {
		_, err := tx.Claim(t.Context(), payment("acme", "p1"))
		return errors.Join(err, failure)
	}), failure)
	assert.True(t, claim(t, db, payment("acme", "p1")))
}

func TestAnOvertakenSaveChangesNothing(t *testing.T) {
	t.Parallel()
	type save struct {
		turn       store.HistoryLength
		version    int64
		ended      bool
		recoveries int32
	}
	live, ended := save{turn: 10, version: 5}, save{turn: 10, version: 5, ended: true}
	for name, c := range map[string]struct {
		first, second save
		winner        string
	}{
		"a later turn wins with a lower version":     {live, save{turn: 11, version: 4}, "second"},
		"an earlier turn loses with a higher one":    {live, save{turn: 9, version: 6}, "first"},
		"within a turn a lower version loses":        {live, save{turn: 10, version: 4}, "first"},
		"the same turn and version refresh":          {live, live, "second"},
		"an end wins from an earlier turn":           {live, save{turn: 9, version: 4, ended: true}, "second"},
		"nothing reopens an ended record":            {ended, save{turn: 11, version: 6}, "first"},
		"a later final write completes an earlier":   {ended, save{turn: 11, version: 6, ended: true}, "second"},
		"an earlier final write loses":               {ended, save{turn: 9, version: 5, ended: true}, "first"},
		"another workflow of the process cannot end": {live, save{turn: 11, version: 6, ended: true, recoveries: 1}, "first"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, s := claimed(t)
			for i, w := range []save{c.first, c.second} {
				s.StartedBy, s.Version, s.Recoveries, s.EndedAt = []string{"first", "second"}[i], w.version, w.recoveries, nil
				s.Decisions = []*pb.Decision{decision("bob", process.Applied)}
				s.Decisions[0].Comment = s.GetStartedBy()
				if w.ended {
					s.EndedAt = timestamppb.Now()
				}
				write(t, db, func(tx store.Tx) error { return tx.Save(t.Context(), w.turn, s) })
			}
			r := record(t, db, s)
			assert.Equal(t, c.winner, r.GetStartedBy())
			require.Len(t, r.GetDecisions(), 1)
			assert.Equal(t, c.winner, r.GetDecisions()[0].GetComment())
		})
	}
}

func TestSaveKeepsADecisionThatTheWorkflowHasNotSeen(t *testing.T) {
	t.Parallel()
	db, s := claimed(t)
	write(t, db, func(tx store.Tx) error {
		return tx.PutDecisions([]store.Addressed{{Reference: process.ReferenceOf(s), Decision: decision("bob", process.Pending)}})
	})
	s.Decisions = []*pb.Decision{decision("carol", process.Applied)}
	save(t, db, 1, s)
	r := record(t, db, s)
	assert.Len(t, r.GetDecisions(), 2, "a decision id belongs to its actor")
	assert.True(t, proto.Equal(s, r.Input()), "a pending decision is no part of a workflow's input")
}

func TestUnstartedListsOldClaimsUntilTheyStart(t *testing.T) {
	t.Parallel()
	db, s := claimed(t)
	unstarted := func(age time.Duration) []process.Reference {
		records, err := db.Unstarted(t.Context(), time.Now().Add(-age))
		require.NoError(t, err)
		return records
	}
	assert.Empty(t, unstarted(time.Hour))
	assert.Len(t, unstarted(-time.Hour), 1)
	require.NoError(t, db.MarkStarted(t.Context(), s))
	assert.Empty(t, unstarted(-time.Hour))
}

func TestRecoverHappensOnceAndFencesTheLostWorkflow(t *testing.T) {
	t.Parallel()
	db, lost := claimed(t)
	save(t, db, 50, lost)
	for range 2 {
		_, err := db.Recover(t.Context(), lost, transfer.Submitted)
		require.NoError(t, err)
	}
	save(t, db, 51, lost)
	require.NoError(t, db.MarkStarted(t.Context(), lost))

	r := record(t, db, lost)
	assert.EqualValues(t, 1, r.GetRecoveries())
	assert.Equal(t, pb.Reason_REASON_TERMINATED, r.GetReason())
	assert.False(t, r.Started)

	process.CloseCurrent(r.Status, time.Now())
	save(t, db, 3, r.Status)
	assert.Equal(t, pb.State_STATE_RUNNING, record(t, db, lost).GetState(), "the new workflow's short history may write")
}

func TestRecoverLeavesAnEndedProcessAlone(t *testing.T) {
	t.Parallel()
	db, s := claimed(t)
	process.End(s, process.Completed, time.Now())
	save(t, db, 1, s)
	r, err := db.Recover(t.Context(), s, transfer.Submitted)
	require.NoError(t, err)
	assert.True(t, proto.Equal(s, r.Status))
}

func TestAPendingDecisionIsOwedAgainToARecoveredWorkflow(t *testing.T) {
	t.Parallel()
	db, s := claimed(t)
	d := decision("bob", process.Pending)
	undelivered := func() []process.Reference {
		all, err := db.OwedDecisions(t.Context(), time.Now().Add(time.Hour))
		require.NoError(t, err)
		return all
	}
	write(t, db, func(tx store.Tx) error {
		return tx.PutDecisions([]store.Addressed{{Reference: process.ReferenceOf(s), Decision: d}})
	})
	assert.Len(t, undelivered(), 1)
	require.NoError(t, db.MarkDelivered(t.Context(), s, d))
	assert.Empty(t, undelivered())

	recovered, err := db.Recover(t.Context(), s, transfer.Submitted)
	require.NoError(t, err)
	require.NoError(t, db.MarkDelivered(t.Context(), s, d))
	assert.Len(t, undelivered(), 1, "delivery to the lost workflow does not count")
	require.NoError(t, db.MarkDelivered(t.Context(), recovered.Status, d))
	assert.Empty(t, undelivered())
}

func TestAPartnerReachesOnlyWhatWasSentToIt(t *testing.T) {
	t.Parallel()
	db, s := claimed(t)
	reference := process.ReferenceOf(s)
	_, err := transfer.SentTo(t.Context(), db, "bank", reference)
	require.ErrorIs(t, err, store.ErrNotFound)

	write(t, db, func(tx store.Tx) error {
		_, err := transfer.BeginSubmission(t.Context(), tx, reference, "bank", time.Now())
		return err
	})
	r, err := transfer.SentTo(t.Context(), db, "bank", reference)
	require.NoError(t, err)
	assert.Equal(t, "p1", r.GetId())
	_, err = transfer.SentTo(t.Context(), db, "other", reference)
	require.ErrorIs(t, err, store.ErrNotFound)
}

func TestListFiltersNewestFirst(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	a, b, c := payment("acme", "a"), payment("acme", "b"), payment("other", "c")
	c.Kind = pb.Kind_KIND_ONBOARDING
	process.OpenWait(b, &pb.OpenWait{Kind: pb.Wait_WAIT_APPROVAL}, pb.Reason_REASON_UNSPECIFIED, time.Now())
	for _, s := range []*pb.Status{b, c, a} {
		claim(t, db, s)
		save(t, db, 1, s)
	}
	for _, row := range []struct {
		filter store.Filter
		limit  int
		want   string
	}{
		{store.Filter{}, 9, "cba"},
		{store.Filter{}, 2, "cb"},
		{store.Filter{Org: "acme"}, 9, "ba"},
		{store.Filter{Kinds: []pb.Kind{pb.Kind_KIND_ONBOARDING, pb.Kind_KIND_RETURN}}, 9, "c"},
		{store.Filter{Org: "acme", State: pb.State_STATE_RUNNING}, 9, "a"},
		{store.Filter{Waits: []pb.Wait{pb.Wait_WAIT_APPROVAL}}, 9, "b"},
		{store.Filter{Reference: process.ReferenceOf(c)}, 9, "c"},
		{store.Filter{Org: "acme", Reference: process.ReferenceOf(c)}, 9, ""},
		{store.Filter{From: process.PositionOf(b), Before: process.PositionOf(c)}, 9, "b"},
	} {
		records, err := db.List(t.Context(), row.filter, row.limit)
		require.NoError(t, err)
		ids := ""
		for _, r := range records {
			ids += r.GetId()
		}
		assert.Equal(t, row.want, ids, "%+v", row.filter)
	}
}

func TestProgressReadsMoreReferencesThanOneStatementHolds(t *testing.T) {
	t.Parallel()
	db, s := claimed(t)
	progress, err := db.Progress(t.Context(), append(make([]process.Reference, 450), process.ReferenceOf(s)))
	require.NoError(t, err)
	assert.Equal(t, []store.Progress{{Reference: process.ReferenceOf(s), Version: 1}}, progress)
}

func TestASQLiteFileIsPrivateAndRefusedIfFromANewerRelease(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "odd name?#%20.db")
	db, err := store.Open(t.Context(), file)
	require.NoError(t, err)
	for _, path := range []string{file, file + "-wal"} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm(), path)
	}
	require.NoError(t, db.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`))
	require.NoError(t, db.Close())

	_, err = store.Open(t.Context(), file)
	require.ErrorContains(t, err, "from a newer release")
}

func TestAStopRefusesSendsUntilItIsLifted(t *testing.T) {
	t.Parallel()
	db, s := claimed(t)
	require.NoError(t, db.Exec(t.Context(), `INSERT INTO engine VALUES (1, 'namespace')`))
	send := func() error {
		return db.Write(t.Context(), func(tx store.Tx) error {
			_, err := transfer.BeginSubmission(t.Context(), tx, process.ReferenceOf(s), "bank", time.Now())
			return err
		})
	}
	for _, number := range []int64{2, 1} {
		write(t, db, func(tx store.Tx) error { return tx.SetMark(t.Context(), store.Mark{Number: number}) })
	}
	require.NoError(t, db.StopAtMark(t.Context(), store.Mark{Number: 1}, "a mark that has given way"))
	require.NoError(t, send())

	noticed := time.Now()
	require.NoError(t, db.StopAtMark(t.Context(), store.Mark{Number: 2}, "the first cause"))
	require.NoError(t, db.StopFor(t.Context(), noticed, "the second cause"))
	require.ErrorIs(t, send(), store.ErrStopped)
	require.ErrorContains(t, send(), "the first cause")

	require.NoError(t, db.LiftStop(t.Context(), store.Mark{Number: 9, SetAt: noticed.Add(time.Second)}, "olga", ""))
	require.NoError(t, db.StopFor(t.Context(), noticed, "what the operator has seen"))
	require.NoError(t, send())
}

func TestARowWithoutAPositionIsListedOnceItHasOne(t *testing.T) {
	t.Parallel()
	db, _ := claimed(t)
	claim(t, db, payment("other", "p2"))
	require.NoError(t, db.Exec(t.Context(), `UPDATE processes SET position = ''`))
	for listed := range 2 {
		entries, err := db.List(t.Context(), store.Filter{Org: "acme"}, 9)
		require.NoError(t, err)
		assert.Len(t, entries, listed)
		require.NoError(t, db.FillPositions(t.Context()))
	}
}
