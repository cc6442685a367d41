package bench

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

var recordCount = flag.Int("records", 1_000_000, "how many payments the benchmarks of records store")

const (
	// recordsAccount is the account of demo's from which fillRecords pays.
	recordsAccount = "records"
	// recordsRound is a batch of half as many rows, and as many single payments.
	recordsRound = 10_000
)

// recordsBegin is when the first of the records started. The others are spread over a year.
var recordsBegin = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// BenchmarkRecords searches and exports -records ended payments, on each database. server is a process id.
func BenchmarkRecords(b *testing.B) {
	run := func(b *testing.B, w *testbed.World, server int) {
		b.Helper()
		b.Run("search", func(b *testing.B) { measureSearch(b, w, server) })
		b.Run("statement", func(b *testing.B) { measureStatement(b, w, server) })
	}
	b.Run("sqlite", func(b *testing.B) {
		w := testbed.NewWorld(b)
		fillRecords(b, w.File("sluice.db"), *recordCount)
		run(b, w, w.Up.Process.Pid)
	})
	b.Run("postgres", func(b *testing.B) {
		c := testbed.NewCluster(b, testbed.ClusterOptions{})
		server := c.FirstServer()
		c.Start(testbed.SluicePath(b), server, c.NewNode("worker"))
		fillRecords(b, c.Database, *recordCount)
		run(b, c.World, server.Process.Pid)
	})
}

// fillRecords stores n ended payments with their entries and events, through the code that a batch uses.
// Every memo has "invoice". Half have "rent" and half "freight", and one in 20,000 both. One in 500 is cancelled.
func fillRecords(b *testing.B, database string, n int) {
	b.Helper()
	ctx := b.Context()
	db, err := store.Open(ctx, database)
	require.NoError(b, err)
	defer db.Close()
	opening := money.Of(&pb.Money{Value: "100000000000.00", Currency: "EUR"})
	require.NoError(b, db.Write(ctx, func(tx store.Tx) error {
		return ledger.Open(ctx, tx, ledger.Key{Org: "demo", ID: recordsAccount}, opening)
	}))
	people, err := csv.NewReader(strings.NewReader(string(testbed.Payroll(1, min(n, 100_000))))).ReadAll()
	require.NoError(b, err)
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // every run has the same records

	for first := 0; first < n; first += recordsRound {
		startOf := func(i int) time.Time {
			return recordsBegin.Add(365 * 24 * time.Hour / time.Duration(n) * time.Duration(i))
		}
		batch := &pb.Status{
			Org: "demo", Id: fmt.Sprint("run-", first/recordsRound), Kind: pb.Kind_KIND_BATCH, StartedBy: "alice", Version: 1,
			Reference: string(process.FirstReferenceAt(startOf(first))), StartedAt: timestamppb.New(startOf(first)), State: pb.State_STATE_RUNNING,
			Metadata: map[string]string{"run": fmt.Sprint(first / recordsRound)}, Process: &pb.Status_Batch{Batch: &pb.Batch{Account: recordsAccount}},
		}
		require.NoError(b, db.Write(ctx, func(tx store.Tx) error {
			_, err := tx.Claim(ctx, batch)
			require.NoError(b, err)
			process.End(batch, process.Completed, startOf(first))
			return tx.Save(ctx, 1, batch)
		}))
		var records []*pb.Status
		for i := first; i < min(n, first+recordsRound); i++ {
			to, topic := people[1+random.IntN(len(people)-1)], []string{"rent", "freight"}[i%2]
			if i%20_000 == 7 {
				topic = "rent and freight"
			}
			p := &pb.Payment{
				Account: recordsAccount, Amount: &pb.Money{Value: fmt.Sprintf("%d.%02d", 1+random.IntN(9999), random.IntN(100)), Currency: "EUR"},
				Beneficiary: &pb.Beneficiary{Name: to[1], Iban: to[2]}, Memo: fmt.Sprintf("Invoice INV/%07d, %s", i, topic), Rail: "sandbox",
			}
			if row := int32(i-first) + 1; row <= recordsRound/2 {
				records = append(records, batches.Open(batch, &pb.Status{InBatch: &pb.InBatch{Row: row, Id: fmt.Sprint("e", row)}, Policy: &pb.Policy{}, Process: &pb.Status_Payment{Payment: p}}))
				continue
			}
			s := process.Begin(&pb.Status{Org: "demo", Id: fmt.Sprint("pay-", i), Kind: pb.Kind_KIND_PAYMENT, StartedBy: "alice", Policy: &pb.Policy{}, Process: &pb.Status_Payment{Payment: p}})
			s.StartedAt, s.Metadata = timestamppb.New(startOf(i)), map[string]string{"order": fmt.Sprint(i)}
			records = append(records, s)
		}
		for some := range slices.Chunk(records, 500) {
			require.NoError(b, db.Write(ctx, func(tx store.Tx) error { endPayments(b, tx, some); return nil }))
		}
		require.NoError(b, db.PackIndex(ctx, store.SegmentSize))
	}
}

// endPayments claims some payments and reserves their money. It cancels the first, and posts the others.
func endPayments(b *testing.B, tx store.Tx, payments []*pb.Status) {
	b.Helper()
	ctx := b.Context()
	var holds ledger.Holds
	var paid []ledger.Paid
	for _, s := range payments {
		hold := ledger.HoldOf(s)
		holds, paid = append(holds, hold), append(paid, ledger.Paid{Hold: hold, Through: "sandbox", Moved: hold.Amount})
	}
	_, err := tx.ClaimAll(ctx, payments)
	require.NoError(b, err)
	reserved, err := holds.ReserveIfFunded(ctx, tx)
	require.NoError(b, err)
	released, err := holds[:1].Release(ctx, tx)
	require.NoError(b, err)
	posted, err := ledger.PostAll(ctx, tx, paid[1:])
	require.NoError(b, err)
	ending := process.Cancelled
	for i, end := range append(released, posted...) {
		process.AddEntries(payments[i], ledger.Protos(append(reserved[i].Entries, end.Entries...)))
		process.End(payments[i], ending, payments[i].GetStartedAt().AsTime().Add(time.Second))
		ending = process.Completed
	}
	require.NoError(b, tx.SaveItems(ctx, payments))
}
