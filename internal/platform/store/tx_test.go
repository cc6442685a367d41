package store_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

// onEachRoute runs a test on SQLite, and then on PostgreSQL with and without PgBouncer.
func onEachRoute(t *testing.T, test func(*testing.T, *store.DB)) {
	t.Helper()
	if storetest.Server() == nil {
		test(t, storetest.Open(t))
	}
	onPostgres(t, "default_pool_size = 4", func(t *testing.T, url string, _ *pgx.Conn) {
		t.Helper()
		test(t, openAt(t, url))
	})
}

func feed(org string, last int64) store.Statement {
	return store.Do(`INSERT INTO feeds (org, last) VALUES ($1, $2)`, org, last)
}

func feeds(t *testing.T, q store.Querier) []string {
	t.Helper()
	orgs, err := store.All(t.Context(), q, store.Value[string], `SELECT org FROM feeds ORDER BY last`)
	require.NoError(t, err)
	return orgs
}

func TestQueuedStatementsAreSeenAndTheLastComeInTheOrderOfTheirRows(t *testing.T) {
	t.Parallel()
	onEachRoute(t, func(t *testing.T, db *store.DB) {
		t.Helper()
		write(t, db, func(tx store.Tx) error {
			for _, org := range []string{"z", "y"} {
				tx.AtCommit(org, store.Do(`INSERT INTO feeds (org, last) SELECT $1, COUNT(*) FROM feeds`, org))
			}
			tx.Queue(feed("a", 0))
			assert.Equal(t, []string{"a"}, feeds(t, tx))
			tx.Queue(feed("b", 1))
			return nil
		})
		assert.Equal(t, []string{"a", "b", "y", "z"}, feeds(t, db))
	})
}

func TestAStatementThatFailsLateUndoesItsWholeTransaction(t *testing.T) {
	t.Parallel()
	onEachRoute(t, func(t *testing.T, db *store.DB) {
		t.Helper()
		errTaken := errors.New("taken")
		again := feed("a", 1).RefusedAs(errTaken)
		for name, fail := range map[string]func(store.Tx){
			"at the commit":        func(tx store.Tx) { tx.AtCommit("a", again, feed("b", 2)) },
			"queued":               func(tx store.Tx) { tx.Queue(again, feed("b", 2)) },
			"before a row is read": func(tx store.Tx) { tx.Queue(again); _, _ = store.One(t.Context(), tx, store.Value[int], `SELECT 1`) },
			"and is ignored":       func(tx store.Tx) { tx.Queue(again); _, _ = tx.ExecContext(t.Context(), `SELECT 1`) },
		} {
			err := db.Write(t.Context(), func(tx store.Tx) error {
				_, err := tx.ExecContext(t.Context(), `INSERT INTO feeds (org, last) VALUES ('a', 0)`)
				fail(tx)
				return err
			})
			require.ErrorIs(t, err, errTaken, name)
			assert.True(t, store.Refused(err), name)
			assert.Empty(t, feeds(t, db), name)
		}
	})
}

func endIn(t *testing.T, tx store.Tx, org string) error {
	t.Helper()
	s := payment(org, string(process.NewReference()))
	if _, err := tx.Claim(t.Context(), s); err != nil {
		return err
	}
	process.End(s, process.Cancelled, s.GetStartedAt().AsTime())
	// The second tells nothing new.
	return errors.Join(tx.Save(t.Context(), 1, s), tx.Save(t.Context(), 2, s))
}

func TestAFeedHasNoGapAtAnyMomentWhileManyWriteToIt(t *testing.T) {
	t.Parallel()
	onEachRoute(t, func(t *testing.T, db *store.DB) {
		t.Helper()
		const writers = 40
		var group errgroup.Group
		for i := range writers {
			group.Go(func() error {
				orgs := []string{"acme", "other"}
				if err := db.Write(t.Context(), func(tx store.Tx) error { return errors.Join(endIn(t, tx, orgs[i%2]), endIn(t, tx, orgs[1-i%2])) }); err != nil {
					return err
				}
				events, err := db.Events(t.Context(), "acme", 0, 2*writers)
				for j, e := range events {
					assert.EqualValues(t, j+1, e.GetNumber())
				}
				return err
			})
		}
		require.NoError(t, group.Wait())
		events, err := db.Events(t.Context(), "other", 0, 2*writers)
		require.NoError(t, err)
		assert.Len(t, events, writers)
	})
}

func TestAStoredEventHasItsNumberHoweverLarge(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	for _, number := range []int64{1, 1<<56 - 1} {
		org := string(process.NewReference())
		write(t, db, func(tx store.Tx) error {
			tx.Queue(feed(org, number-1))
			return endIn(t, tx, org)
		})
		e, err := db.Event(t.Context(), process.Org(org), number)
		require.NoError(t, err)
		assert.Equal(t, number, e.GetNumber())
		assert.Equal(t, "process.ended", e.GetType())
	}
}
