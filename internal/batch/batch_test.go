package batch_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/batch"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// bank takes each transfer once, and fails some calls before or after it has.
type bank struct {
	mu      sync.Mutex
	got     map[process.Reference]money.Amount
	failing float64
	random  *rand.Rand
}

func (b *bank) Send(_ context.Context, t rail.Transfer) (rail.Answer, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	luck := b.random.Float64()
	if luck >= b.failing/2 {
		b.got[t.Reference] = t.Amount
	}
	if luck < b.failing {
		return rail.Answer{}, errors.New("timed out")
	}
	return rail.Answer{Reference: t.Reference, State: rail.Pending}, nil
}

func (b *bank) LookUp(_ context.Context, reference process.Reference) (rail.Answer, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if amount, ok := b.got[reference]; ok {
		return rail.Answer{Reference: reference, State: rail.Settled, Amount: amount}, nil
	}
	return rail.Answer{Reference: reference, State: rail.NotFound}, nil
}

func (b *bank) Recall(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	return b.LookUp(ctx, reference)
}

func (*bank) KeyLife() time.Duration { return time.Hour }

type rig struct {
	batch.Batch
	t        testing.TB
	bank     *bank
	partners batch.Partners
}

var account = ledger.Key{Org: "demo", ID: "eur"}

const opening = 1e15

// newRig has read its rows.
func newRig(t testing.TB, rows int) *rig {
	t.Helper()
	ctx, db := t.Context(), storetest.Open(t)
	file, _, err := db.PutFile(ctx, bytes.NewReader(testbed.Payroll(1, rows)))
	require.NoError(t, err)
	s := &pb.Status{Org: "demo", Id: "b", Kind: pb.Kind_KIND_BATCH, Process: &pb.Status_Batch{Batch: &pb.Batch{Account: "eur", File: string(file)}}}
	c := config.Default()
	c.Partners = map[process.Partner]config.Partner{"bank": {Currencies: []string{"EUR"}}}
	world := process.World{
		Rules: c.Rules(), AccountCurrency: ledger.Currencies(db), HasFile: func(context.Context, process.Org, string) (bool, error) { return true, nil },
	}
	r := &rig{Batch: batch.Batch{DB: db, Status: s}, t: t, bank: &bank{got: map[process.Reference]money.Amount{}, random: rand.New(rand.NewPCG(1, 1))}}
	r.write(func(tx store.Tx) error {
		return ledger.Open(ctx, tx, account, money.Amount{Minor: opening, Currency: "EUR"})
	})
	require.NoError(t, process.Check(s))
	require.NoError(t, process.KindOf(s).Admit(ctx, s, world))
	r.write(func(tx store.Tx) error { _, err := tx.Claim(ctx, s); return err })
	require.NoError(t, r.Read(ctx, world))
	require.Empty(t, s.GetBatch().GetProblem())

	sender := transfer.Sender{DB: db, Partners: map[process.Partner]rail.Rail{"bank": r.bank}, Banks: c.Banks()}
	visit := func(_ context.Context, _ process.Partner, step func() (transfer.Results, error)) (transfer.Results, error) {
		return step()
	}
	r.partners = batch.Partners{Sender: sender, Visit: visit, Screen: func(_ context.Context, items []*pb.Status) (clean []*pb.Findings, _ error) {
		for range items {
			clean = append(clean, &pb.Findings{ListVersion: "1"})
		}
		return clean, nil
	}}
	return r
}

func (r *rig) write(change func(store.Tx) error) {
	r.t.Helper()
	assert.NoError(r.t, r.DB.Write(r.t.Context(), change))
}

func (r *rig) items() []*pb.Item {
	r.t.Helper()
	items, err := batch.Items(r.t.Context(), r.DB, r.Status, batch.Filter{}, 1e6)
	require.NoError(r.t, err)
	return items
}

func (r *rig) decide(item *pb.Item, d *pb.Decision) {
	r.write(func(tx store.Tx) error {
		_, _, err := tx.Accept(r.t.Context(), process.Reference(item.GetReference()), d)
		return err
	})
}

// Attempts of one step overlap, and a terminated workflow's send can meet its successor's Abandon.
func TestEachRowIsPaidOrReleasedWhateverRunsAtOnce(t *testing.T) {
	t.Parallel()
	const rows = 600
	r, ctx := newRig(t, rows), t.Context()
	r.bank.failing = 0.1
	testbed.Concurrently(2, func(int) {
		funds, err := r.Open(ctx, true)
		if assert.NoError(t, err) {
			assert.Equal(t, ledger.Reserved, funds)
		}
	})
	items, sending := r.items(), make(chan struct{})
	require.Len(t, items, rows)
	begun := sync.OnceFunc(func() { close(sending) })
	r.partners.Visit = func(_ context.Context, _ process.Partner, send func() (transfer.Results, error)) (transfer.Results, error) {
		defer begun()
		return send()
	}
	testbed.Concurrently(4, func(i int) {
		switch i {
		case 0, 1:
			_, _ = r.Send(ctx, r.partners, time.Now())
		case 2:
			for i := 0; i < rows; i += 15 {
				r.decide(items[i], &pb.Decision{DecisionId: "drop", Actor: &pb.Actor{Subject: "alice", Org: "demo"}, Verdict: process.Cancel})
				if _, err := r.Hear(ctx); !assert.NoError(t, err) {
					return
				}
			}
		default:
			<-sending
			assert.NoError(t, r.Abandon(ctx, process.Cancelled))
		}
	})
	r.bank.failing = 0
	_, err := r.Send(ctx, r.partners, time.Now())
	require.NoError(t, errors.Join(err, r.Chase(ctx, r.partners)))

	var paid int64
	states := map[pb.State]int32{}
	for _, item := range r.items() {
		amount, sent := r.bank.got[process.Reference(item.GetReference())]
		assert.Equal(t, map[bool]pb.State{true: pb.State_STATE_COMPLETED, false: pb.State_STATE_CANCELLED}[sent], item.GetState(), "row %d", item.GetRow())
		paid, states[item.GetState()] = paid+amount.Minor, states[item.GetState()]+1
	}
	require.Positive(t, paid)
	balance, err := ledger.Get(ctx, r.DB, account)
	require.NoError(t, err)
	assert.Equal(t, [2]int64{opening - paid, 0}, [2]int64{balance.Available.Minor, balance.Held.Minor})
	unbalanced, err := ledger.UnbalancedAccounts(ctx, r.DB)
	require.NoError(t, err)
	assert.Empty(t, unbalanced)
	tally, err := r.Tally(ctx)
	require.NoError(t, err)
	require.Len(t, tally, len(states))
	for _, counted := range tally {
		assert.Equal(t, states[counted.GetState()], counted.GetCount())
	}

	entries, err := ledger.Search{Account: account, Period: ledger.Always, Through: balance.Entries, NewestFirst: true}.Find(ctx, r.DB, 3*rows)
	require.NoError(t, err)
	for i, before := range entries[1:] {
		e := entries[i]
		require.Equal(t, [3]int64{e.Number, e.Available, e.Held}, [3]int64{before.Number + 1, before.Available + e.AvailableChange, before.Held + e.HeldChange})
	}
}

func TestRowsThatArePutOffStayAsTheyAre(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, 100), t.Context()
	_, err := r.Open(ctx, true)
	require.NoError(t, err)
	full := r.partners
	full.Visit = func(context.Context, process.Partner, func() (transfer.Results, error)) (transfer.Results, error) {
		return nil, partner.ErrTurnedAway
	}
	before := r.items()
	_, err = r.Send(ctx, full, time.Now())
	require.ErrorIs(t, err, partner.ErrTurnedAway)
	assert.Equal(t, before, r.items())

	_, err = r.Send(ctx, r.partners, time.Now())
	require.NoError(t, err)
	assert.Len(t, r.bank.got, 100)
	before = r.items()
	require.ErrorIs(t, r.Chase(ctx, full), partner.ErrTurnedAway)
	assert.Equal(t, before, r.items(), "none is set apart")
}

func TestAFreezeInMidSendStopsTheRest(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, 200), t.Context()
	_, err := r.Open(ctx, true)
	require.NoError(t, err)
	var inTurn sync.Mutex
	r.partners.Visit = func(ctx context.Context, _ process.Partner, send func() (transfer.Results, error)) (transfer.Results, error) {
		inTurn.Lock()
		defer inTurn.Unlock()
		defer r.write(func(tx store.Tx) error { return ledger.Freeze(ctx, tx, "case", account) })
		return send()
	}
	_, err = r.Send(ctx, r.partners, time.Now())
	require.NoError(t, err)
	assert.Len(t, r.bank.got, rail.InBulk(r.bank).AtOnce())
	frozen := slices.DeleteFunc(r.items(), func(item *pb.Item) bool { return item.GetReason() != pb.Reason_REASON_ACCOUNT_FROZEN })
	assert.Len(t, frozen, 200-len(r.bank.got))
}

func TestAPauseThatTheRailAsksForStopsBothLanes(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, 200), t.Context()
	_, err := r.Open(ctx, true)
	require.NoError(t, err)
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer busy.Close()

	var screenings, visits atomic.Int32
	screen, both := r.partners.Screen, make(chan struct{})
	r.partners.Screen = func(ctx context.Context, items []*pb.Status) ([]*pb.Findings, error) {
		// The second lane is still screening when the first has its answer.
		if screenings.Add(1) == 2 {
			close(both)
			assert.Eventually(t, func() bool {
				records, _ := r.DB.Items(ctx, process.ReferenceOf(r.Status), pb.State_STATE_RUNNING, 0, 200)
				return slices.ContainsFunc(records, func(record store.Record) bool { return record.GetPayment().GetListVersion() != "" })
			}, time.Minute, 10*time.Millisecond)
		}
		<-both
		return screen(ctx, items)
	}
	r.partners.Visit = func(ctx context.Context, _ process.Partner, send func() (transfer.Results, error)) (transfer.Results, error) {
		visits.Add(1)
		results, err := send()
		for reference := range results {
			results[reference] = rail.Result{Err: partner.Client{URL: busy.URL}.Get(ctx, "/", nil)}
		}
		return results, err
	}
	_, err = r.Send(ctx, r.partners, time.Now())
	assert.Equal(t, time.Minute, partner.Pause(err))
	assert.EqualValues(t, 1, visits.Load())
}

func TestAllAreHeardWhenItemsHaveSeveralDecisions(t *testing.T) {
	t.Parallel()
	const rows = 300
	r, ctx := newRig(t, rows), t.Context()
	require.Greater(t, 2*rows, r.DB.Chunk())
	_, err := r.Open(ctx, true)
	require.NoError(t, err)
	var offers []store.Offer
	for _, item := range r.items() {
		for _, maker := range []string{"alice", "bob"} {
			offers = append(offers, store.Offer{
				Reference: process.Reference(item.GetReference()),
				Decision:  &pb.Decision{DecisionId: "drop", Actor: &pb.Actor{Subject: maker, Org: "demo"}, Verdict: process.Cancel},
			})
		}
	}
	r.write(func(tx store.Tx) error { _, err := tx.AcceptAll(ctx, offers); return err })
	for more := true; more; {
		more, err = r.Hear(ctx)
		require.NoError(t, err)
	}
	toSend, _, err := r.Left(ctx)
	require.NoError(t, err)
	assert.False(t, toSend)
}
