package controls_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

// TestMain fixes the seed, so that every run has the same orders. -rapid.seed=0 picks a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "20")
	storetest.Main(m)
}

// Round amounts and few payees meet each limit exactly, and often.
var aRow = rapid.Custom(func(t *rapid.T) row {
	return row{
		payee: rapid.IntRange(1, 5).Draw(t, "payee"), euros: rapid.SampledFrom([]int{20, 40, 10, 50, 90, 100}).Draw(t, "euros"),
		memo: rapid.SampledFrom([]string{"", "Invoice 1", "", "Invoice 2"}).Draw(t, "memo"),
	}
})

func atOnce(work []func()) { testbed.Concurrently(len(work), func(i int) { work[i]() }) }

// Each round's verdicts must be the model's for some sequence of its events. So nothing gets past, and nothing is stopped for no reason.
func TestRacingMakersAreWeighedOneAfterAnother(t *testing.T) {
	all, verdicts := newServers(t), map[verdict]int{}
	releases := rapid.SampledFrom([]process.Ending{process.Cancelled, process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED)})
	rapid.Check(t, func(t *rapid.T) {
		m := model{threshold: 100, dailyUnapproved: 50 * rapid.IntRange(3, 8).Draw(t, "dailyUnapproved"), dailyTotal: 100 * rapid.IntRange(4, 12).Draw(t, "dailyTotal")}
		c := all.newCustomer(t.Context(), t, m)
		var open []*order
		for round := range 5 {
			var events []event
			var work []func()
			for range min(len(open), rapid.IntRange(0, 2).Draw(t, "endings")) {
				i := rapid.IntRange(0, len(open)-1).Draw(t, "which")
				o, ending := open[i], releases.Draw(t, "ending")
				if open = slices.Delete(open, i, i+1); len(o.rows) == 1 && o.got != rejected && rapid.Bool().Draw(t, "paid") {
					ending = process.Completed
				} else {
					events = append(events, event{o, true})
				}
				work = append(work, func() { c.end(o, ending) })
			}
			orders := make([]*order, rapid.IntRange(3, 5).Draw(t, "makers"))
			for i := range orders {
				rows := rapid.SampledFrom([]int{1, 1, 2, 1, 3}).Draw(t, "rows")
				o := &order{id: fmt.Sprint("r", round, "-", i), rows: rapid.SliceOfN(aRow, rows, rows).Draw(t, "order"), asksApproval: rapid.IntRange(0, 7).Draw(t, "asks") == 4}
				c.admit(o, rapid.Bool().Draw(t, "from outside"))
				orders[i], events = o, append(events, event{order: o})
				for range rapid.IntRange(1, 2).Draw(t, "times sent") {
					work = append(work, func() { c.start(o) })
				}
			}

			atOnce(work)

			for _, o := range orders {
				o.got = c.verdict(o)
				verdicts[o.got]++
			}
			next, explained := m.explain(events)
			if !explained {
				// A race may not come again when rapid replays it, so the message has all.
				t.Fatalf("with the limits %d, %d and %d, after %v, no sequence gives %v", m.threshold, m.dailyUnapproved, m.dailyTotal, m.counted, events)
			}
			m, open = next, append(open, orders...)
		}
	})
	t.Log(verdicts)
	assert.Len(t, verdicts, 3)
}

// A large batch is weighed in several transactions, and others come between them.
func TestLargeBatchesRaceSinglesAndLeaveNothingCounted(t *testing.T) {
	const limit = 1000
	c := newServers(t).newCustomer(t.Context(), t, model{threshold: limit + 1, dailyUnapproved: limit, dailyTotal: 1500})
	var orders []*order
	var work []func()
	for i, rows := range append([]int{600, 600, 600}, slices.Repeat([]int{1}, 30)...) {
		o := &order{id: fmt.Sprint("o", i)}
		for n := range rows {
			o.rows = append(o.rows, row{payee: 1000*i + n, euros: max(1, 10/rows)})
		}
		c.admit(o, false)
		orders, work = append(orders, o), append(work, func() { c.start(o) })
	}
	atOnce(work)

	sums := map[verdict]int{}
	for _, o := range orders {
		sums[c.verdict(o)] += len(o.rows) * o.rows[0].euros
	}
	assert.LessOrEqual(t, sums[passes], limit)
	assert.LessOrEqual(t, sums[passes]+sums[waits], 1500)

	testbed.Concurrently(len(orders), func(i int) { c.end(orders[i], process.Cancelled) })
	for i, want := range []struct {
		euros int
		verdict
	}{{limit, passes}, {1, waits}, {499, waits}, {1, rejected}} {
		o := &order{id: fmt.Sprint("after", i), rows: []row{{payee: i, euros: want.euros}}}
		c.admit(o, false)
		c.start(o)
		assert.Equal(t, want.verdict, c.verdict(o), o.id)
	}
}
