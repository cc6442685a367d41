package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/search"
)

// found pages through a search, and returns the ids.
func found(t *testing.T, db *store.DB, f store.Filter, req *pb.ListRequest, limit int) (ids []string) {
	t.Helper()
	req.WithItems = true
	q, err := search.Parse(req)
	require.NoError(t, err)
	for more := true; more; more = f.Before != "" {
		var entries []store.Entry
		entries, f.Before, err = db.Search(t.Context(), f, q, limit)
		require.NoError(t, err)
		for _, e := range entries {
			ids = append(ids, e.GetId())
		}
	}
	return ids
}

func batchOf(org, id string) *pb.Status {
	return process.Begin(&pb.Status{Org: org, Id: id, Kind: pb.Kind_KIND_BATCH, Metadata: map[string]string{"run": id}, Process: &pb.Status_Batch{Batch: &pb.Batch{}}})
}

func itemOf(batch *pb.Status, row int, p *pb.Payment) *pb.Status {
	return batches.Open(batch, &pb.Status{InBatch: &pb.InBatch{Row: int32(row), Id: fmt.Sprint("r", row)}, Policy: &pb.Policy{}, Process: &pb.Status_Payment{Payment: p}})
}

var colours = []string{"amber", "blue", "cyan", "dun"}

// mixedRecords stores batches and single payments of two orgs, out of their order in time, and returns them newest first.
func mixedRecords(t *testing.T, db *store.DB, random *rand.Rand) (all []*pb.Status) {
	t.Helper()
	for set := range 12 {
		batch := batchOf([]string{"acme", "acme", "acme2"}[set%3], fmt.Sprint("b", set))
		batch.StartedAt = timestamppb.New(time.Date(2026, 1, 1+random.IntN(20), 0, 0, set, 0, time.UTC))
		claim(t, db, batch)
		var some []*pb.Status
		for row := 1; row <= 100; row++ {
			p := &pb.Payment{Memo: colours[random.IntN(2)] + " " + colours[random.IntN(4)], Amount: &pb.Money{Value: strconv.Itoa(1 + random.IntN(200)), Currency: "JPY"}}
			s := itemOf(batch, row, p)
			if set%2 == 0 {
				s.InBatch, s.StartedAt = nil, timestamppb.New(time.Date(2026, 1, 1+random.IntN(20), 1, set, row, 0, time.UTC))
			}
			if random.IntN(15) == 0 {
				s.State = pb.State_STATE_CANCELLED
			}
			some = append(some, s)
		}
		write(t, db, func(tx store.Tx) error { _, err := tx.ClaimAll(t.Context(), some); return err })
		all = append(all, some...)
	}
	slices.SortFunc(all, func(a, b *pb.Status) int {
		return strings.Compare(string(process.PositionOf(b)), string(process.PositionOf(a)))
	})
	return all
}

func TestSearchAgreesWithReadingEveryRecord(t *testing.T) {
	t.Parallel()
	db, random := storetest.Open(t), rand.New(rand.NewPCG(1, 0)) //nolint:gosec // seeded
	all := mixedRecords(t, db, random)
	agree := func(when string) {
		t.Helper()
		matched := 0
		for range 15 {
			f := store.Filter{Org: []process.Org{"acme", ""}[random.IntN(2)], Kinds: []pb.Kind{pb.Kind_KIND_PAYMENT}, State: []pb.State{0, pb.State_STATE_CANCELLED}[random.IntN(2)]}
			words := []string{colours[random.IntN(4)], colours[random.IntN(4)]}[:random.IntN(3)]
			least, day, run := random.IntN(200), time.Date(2026, 1, 1+random.IntN(25), 0, 0, 0, 0, time.UTC), []string{"", "", "", "b1"}[random.IntN(4)]
			req := &pb.ListRequest{Text: strings.Join(words, " "), MinAmount: strconv.Itoa(least), MaxAmount: strconv.Itoa(least + 90), StartedBefore: day.Format(time.DateOnly)}
			if run != "" {
				req.Metadata = map[string]string{"run": run}
			}
			var want []string
			for _, s := range all {
				amount, _ := strconv.Atoi(s.GetPayment().GetAmount().GetValue())
				lacks := func(word string) bool { return !strings.Contains(s.GetPayment().GetMemo(), word) }
				if (f.Org == "" || s.GetOrg() == "acme") && (f.State == 0 || s.GetState() == f.State) && !slices.ContainsFunc(words, lacks) &&
					amount >= least && amount <= least+90 && s.GetStartedAt().AsTime().Before(day) && (run == "" || s.GetParent() == run) {
					want = append(want, s.GetId())
				}
			}
			require.Equal(t, want, found(t, db, f, req, 20+random.IntN(60)), "%s: %v %v", when, f, req)
			matched += len(want)
		}
		require.Greater(t, matched, 50)
	}
	agree("queued")
	var packers sync.WaitGroup
	for range 2 {
		packers.Go(func() { assert.NoError(t, db.PackIndex(t.Context(), 250)) })
	}
	agree("while packing")
	packers.Wait()
	agree("packed")
	indexed, err := store.One(t.Context(), db, store.Value[int], `SELECT SUM(records) + (SELECT COALESCE(SUM(records), 0) FROM search_queue) FROM search_segments`)
	require.NoError(t, err)
	require.Equal(t, len(all)+12, indexed, "each record is packed once")

	for _, statement := range []string{`DELETE FROM search_queue`, `DELETE FROM search_pages`, `DELETE FROM search_segments`, `INSERT INTO backfills (name) VALUES ('search')`} {
		require.NoError(t, db.Exec(t.Context(), statement))
	}
	agree("before the backfill")
	awaitBackfill(t, db)
	agree("after the backfill")
}

func awaitBackfill(t *testing.T, db *store.DB) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go db.KeepIndex(ctx, slog.New(slog.DiscardHandler))
	require.Eventually(t, func() bool {
		left, err := store.One(ctx, db, store.Value[int], `SELECT COUNT(*) FROM backfills WHERE name = 'search'`)
		return err == nil && left == 0
	}, time.Minute, 10*time.Millisecond)
}

func TestSearchCoversWhatTheReleaseStores(t *testing.T) {
	t.Parallel()
	const released = 6
	const insert = `INSERT INTO processes (reference, org, id, hidden, kind, state, wait, version, recoveries, turn, started, ended, status)
		VALUES ('%s', 'acme', '%s', FALSE, 1, 1, 0, 1, 0, 0, TRUE, FALSE, '')`
	location, old, late := storetest.Location(t), payment("acme", "inv-1"), payment("acme", "inv-2")
	require.NoError(t, store.MakeAt(t.Context(), location, released, fmt.Sprintf(insert, old.GetReference(), old.GetId())))
	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	defer db.Close()
	fill := func(s *pb.Status) {
		blob, err := proto.Marshal(s)
		require.NoError(t, err)
		require.NoError(t, db.Exec(t.Context(), `UPDATE processes SET status = $1 WHERE id = $2`, blob, s.GetId()))
	}
	fill(old)
	req := &pb.ListRequest{Text: "inv"}
	assert.Equal(t, []string{"inv-1"}, found(t, db, store.Filter{Org: "acme"}, req, 9), "before the backfill")
	awaitBackfill(t, db)

	// A server of the release goes on claiming during the deploy.
	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf(insert, late.GetReference(), late.GetId())))
	fill(late)
	require.NoError(t, db.FillPositions(t.Context()))
	assert.Equal(t, []string{"inv-2", "inv-1"}, found(t, db, store.Filter{Org: "acme"}, req, 9))
}

func TestSearchShowsNothingOfWhatIsHidden(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	for _, s := range []*pb.Status{
		{Org: "acme", Id: "case", Kind: pb.Kind_KIND_CASE, Process: &pb.Status_Case{Case: &pb.Case{Title: "suspect"}}},
		{Org: "acme", Id: "back", Kind: pb.Kind_KIND_RETURN, Process: &pb.Status_Return{Return: &pb.Return{Reason: "suspect"}}},
		{Org: "acme", Id: "in", Kind: pb.Kind_KIND_PAY_IN, Process: &pb.Status_PayIn{PayIn: &pb.PayIn{Resembles: "suspect", Hits: []*pb.Hit{{Id: "suspect"}}}}},
		{Org: "acme_", Id: "other", Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: &pb.Payment{Memo: "suspect"}}},
	} {
		claim(t, db, process.Begin(s))
	}
	for range 2 {
		req := &pb.ListRequest{Text: "suspect"}
		assert.Empty(t, found(t, db, store.Filter{Org: "acme"}, req, 1))
		assert.Equal(t, []string{"case"}, found(t, db, store.Filter{Org: "acme", WithHidden: true}, req, 1))
		assert.Equal(t, []string{"other", "case"}, found(t, db, store.Filter{WithHidden: true}, req, 1))
		require.NoError(t, db.PackIndex(t.Context(), 4))
	}
}

func TestSearchFindsAClaimThatWasFreedAndMadeAgainOnce(t *testing.T) {
	t.Parallel()
	db, s := storetest.Open(t), process.Begin(payment("acme", "p1"))
	claim(t, db, s)
	require.NoError(t, db.Unclaim(t.Context(), s))
	assert.Empty(t, found(t, db, store.Filter{}, &pb.ListRequest{Text: "p1"}, 9))
	claim(t, db, process.Begin(s))
	assert.Equal(t, []string{"p1"}, found(t, db, store.Filter{}, &pb.ListRequest{Text: "p1"}, 9))
}

// BenchmarkIndex is what the index adds to an item of a batch: its terms, its place in the queue, and packing.
func BenchmarkIndex(b *testing.B) {
	db, batch, row := storetest.Open(b), batchOf("acme", "payroll"), 0
	for b.Loop() {
		b.StopTimer()
		items := make([]*pb.Status, 250)
		for i := range items {
			row++
			items[i] = itemOf(batch, row, &pb.Payment{
				Account: "eur", Memo: fmt.Sprint("Salary January ", row), Amount: &pb.Money{Value: fmt.Sprint(row*7919%9000, ".50"), Currency: "EUR"},
				Beneficiary: &pb.Beneficiary{Name: fmt.Sprintf("Zoë%x Miller%x", row%500, row*31%5000), Iban: fmt.Sprintf("DE89%018d", row*2654435761)},
			})
		}
		b.StartTimer()
		require.NoError(b, db.Write(b.Context(), func(tx store.Tx) error { return store.Index(b.Context(), tx, items) }))
		require.NoError(b, db.PackIndex(b.Context(), store.SegmentSize))
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(row), "µs/item")
}
