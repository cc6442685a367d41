package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAHangingRailHoldsBackOnlyItsOwnPayments(t *testing.T) {
	bank, config := testbed.NewHangingRail(t)
	w := testbed.Up(t, config)
	once := map[process.Reference]int{}
	var ids []string
	putOff := func(id string) bool {
		return process.Current(w.Operator.Status(id)).GetLastError() == partner.ErrTurnedAway.Error()
	}
	// The rail is given payments until it is found to be silent.
	pace := time.Tick(200 * time.Millisecond)
	testbed.Eventually(t, "a payment is put off", func() bool {
		<-pace
		id := fmt.Sprint("p", len(ids))
		ids, once[process.ReferenceOf(w.Maker.Pay(id, testbed.ToAccountOf(id)))] = append(ids, id), 1
		return slices.ContainsFunc(ids, putOff)
	})

	other := w.User("otto", "other", process.Maker).In("other")
	other.Pay("p", func(p *pb.Payment) { p.Scheme = pb.Scheme_SCHEME_SEPA_INSTANT })
	other.AwaitEnd("p", process.Completed)
	assert.Empty(t, bank.Paid())

	bank.Mend()
	bank.Drop()
	for _, id := range ids {
		w.Maker.AwaitEnd(id, process.Completed)
	}
	assert.Equal(t, once, bank.Paid())
	w.Maker.AssertBalance("eur", fmt.Sprint(1_000_000-100*len(ids), ".00"), "0.00")
}
