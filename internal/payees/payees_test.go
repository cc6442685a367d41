package payees_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/payees"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func at(name, iban string) *pb.Beneficiary { return &pb.Beneficiary{Name: name, Iban: iban} }

func payment(org string, state pb.State, to *pb.Beneficiary) *pb.Status {
	reference := string(process.NewReference())
	s := &pb.Status{
		Org: org, Id: reference, Reference: reference, Kind: pb.Kind_KIND_PAYMENT, State: state, Version: 1,
		Process: &pb.Status_Payment{Payment: &pb.Payment{Beneficiary: to}},
	}
	if state != pb.State_STATE_WAITING {
		s.EndedAt = timestamppb.Now()
	}
	return s
}

// claim stores records of which nobody hears, as the release did.
func claim(t *testing.T, db *store.DB, records ...*pb.Status) {
	t.Helper()
	require.NoError(t, db.Write(t.Context(), func(tx store.Tx) error {
		_, err := tx.ClaimAll(t.Context(), records)
		return err
	}))
}

func newDetails(t *testing.T, db *store.DB, org process.Org, to ...*pb.Beneficiary) []bool {
	t.Helper()
	changed, err := payees.NewDetails(t.Context(), db, org, to)
	require.NoError(t, err)
	return changed
}

func staff(count int, iban string) (all []*pb.Beneficiary) {
	for i := range count {
		all = append(all, at(fmt.Sprint("Worker ", i), iban))
	}
	return all
}

func TestAKnownNameAtAnotherAccountHasNewDetails(t *testing.T) {
	t.Parallel()
	db, unfolding := storetest.Open(t), strings.Repeat("ﷺ", 140)
	for to, state := range map[*pb.Beneficiary]pb.State{
		at("Søren O'Neil-Groß", "DE1"): pb.State_STATE_COMPLETED, at("José Łuk", "DE1"): pb.State_STATE_COMPLETED,
		at("José Łuk", "DE2"): pb.State_STATE_COMPLETED, at("José Łuk", "DE3"): pb.State_STATE_REJECTED,
		at("Waiting", "DE1"): pb.State_STATE_WAITING, at("राम", "DE1"): pb.State_STATE_COMPLETED, at(unfolding, "DE1"): pb.State_STATE_COMPLETED,
		at("Brit", "GB29NWBK60161331926819"): pb.State_STATE_COMPLETED, {Name: "Own", Account: "savings"}: pb.State_STATE_COMPLETED,
	} {
		s := payment("acme", state, to)
		claim(t, db, s)
		require.NoError(t, db.Write(t.Context(), func(tx store.Tx) error { return tx.Save(t.Context(), 1, s) }))
	}
	changed := []*pb.Beneficiary{at("GROSS,  soren O’NEIL", "DE9"), at("luk jose\u0301", "DE3"), at("राम", "DE9"), at(unfolding, "DE9"), at("Brit", "DE9")}
	same := []*pb.Beneficiary{
		at("soren oneil gross", "DE1"), at("José Łuk", "DE2"), at("José", "DE9"), at("Waiting", "DE9"), at("रोम", "DE9"), at("Own", "DE9"),
		{Name: "Brit", SortCode: "601613", AccountNumber: "31926819"}, {Name: "Brit", Account: "savings"}, nil,
	}
	assert.Equal(t, append(make([]bool, len(same)), slices.Repeat([]bool{true}, len(changed))...), newDetails(t, db, "acme", slices.Concat(same, changed)...))
	assert.Equal(t, []bool{true}, newDetails(t, db, "acme", changed[0]))
	assert.NotContains(t, newDetails(t, db, "other", changed...), true)
}

func TestSetsThatPayTheSamePeopleInAnyOrderDoNotDeadlock(t *testing.T) {
	t.Parallel()
	db, people := storetest.Open(t), staff(500, "DE1")
	var sets [4][]*pb.Status
	for i := range sets {
		for _, n := range rand.New(rand.NewPCG(1, uint64(i))).Perm(len(people)) {
			sets[i] = append(sets[i], payment("acme", pb.State_STATE_COMPLETED, people[n]))
		}
		claim(t, db, sets[i]...)
	}
	var all sync.WaitGroup
	for _, set := range sets {
		all.Go(func() {
			assert.NoError(t, db.Write(t.Context(), func(tx store.Tx) error { return tx.SaveItems(t.Context(), set) }))
		})
	}
	all.Wait()
	assert.NotContains(t, newDetails(t, db, "acme", staff(500, "DE2")...), false)
}

func TestOlderRecordsAreLearntByWorkersThatStopAndOverlap(t *testing.T) {
	t.Parallel()
	db, log, moved := storetest.Open(t), slog.New(slog.DiscardHandler), staff(1200, "DE2")
	damaged := payment("acme", pb.State_STATE_COMPLETED, at("Damaged", "DE1"))
	records := []*pb.Status{damaged, payment("other", pb.State_STATE_RETURNED, at("Ada", "DE1")), payment("other", pb.State_STATE_CANCELLED, at("Bo", "DE1"))}
	for _, to := range staff(len(moved), "DE1") {
		records = append(records, payment("acme", pb.State_STATE_COMPLETED, to))
	}
	claim(t, db, records...)
	require.NoError(t, db.Exec(t.Context(), `UPDATE processes SET status = $1 WHERE reference = $2`, []byte{0xff}, damaged.GetReference()))

	// A page that is cut short is not passed.
	ctx, stop := context.WithCancel(t.Context())
	store.Backfill{Name: "payees", Fill: func(context.Context, store.Tx, []*pb.Status) error {
		stop()
		return ctx.Err()
	}}.Run(ctx, db, log)
	require.NotContains(t, newDetails(t, db, "acme", moved...), true)

	var workers sync.WaitGroup
	for range 3 {
		workers.Go(func() { payees.CatchUp(t.Context(), db, log) })
	}
	workers.Wait()
	assert.NotContains(t, newDetails(t, db, "acme", moved...), false)
	assert.Equal(t, []bool{true, false}, newDetails(t, db, "other", at("Ada", "DE2"), at("Bo", "DE2")))

	store.Backfill{Name: "payees", Fill: func(context.Context, store.Tx, []*pb.Status) error {
		t.Error("a walk that is done began again")
		return nil
	}}.Run(t.Context(), db, log)
}
