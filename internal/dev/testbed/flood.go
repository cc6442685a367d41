package testbed

import (
	"fmt"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Flood is Starts of 1 EUR that are each sent once, whatever became of the others.
type Flood struct {
	World   *World
	Sending sync.WaitGroup

	mu                sync.Mutex
	Accepted, Refused []string
	RefusalMS         []float64
}

// Send sends one Start, and does not wait for its answer.
func (f *Flood) Send(id string) {
	f.Sending.Go(func() {
		began := time.Now()
		_, err := f.World.Maker.TryPay(id, Amount("1"))
		f.mu.Lock()
		defer f.mu.Unlock()
		if err == nil {
			f.Accepted = append(f.Accepted, id)
		} else if assert.Positive(f.World.T, export.RetryHint(err), "%v", err) {
			f.Refused, f.RefusalMS = append(f.Refused, id), append(f.RefusalMS, Millis(time.Since(began)))
		}
	})
}

// Offer sends Starts at a steady rate for some time.
func (f *Flood) Offer(perSecond float64, lasts time.Duration) {
	for i, began := 0, time.Now(); time.Since(began) < lasts; i++ {
		time.Sleep(time.Until(began.Add(time.Duration(float64(i) / perSecond * float64(time.Second)))))
		f.Send(fmt.Sprint("p", i))
	}
}

// AssertNothingLost checks that what was accepted is paid once, with this many others, and that what was refused left no trace.
func (f *Flood) AssertNothingLost(others int) {
	f.World.T.Helper()
	for _, id := range f.Accepted {
		f.World.Maker.AwaitEnd(id, process.Completed)
	}
	for _, id := range f.Refused {
		_, err := f.World.Maker.TryStatus(id)
		RequireError(f.World.T, err, codes.NotFound, "NOT_FOUND")
	}
	paid := len(f.Accepted) + others
	assert.Len(f.World.T, f.World.Transfers(), paid)
	f.World.Maker.AssertBalance("eur", money.Amount{Minor: int64(1_000_000-paid) * 100, Currency: "EUR"}.Proto().GetValue(), "0.00")
}

// OtherOrg is the config of a sandbox whose orgs demo and other each have a million euros.
const OtherOrg = `accounts: [{org: demo, id: eur, currency: EUR, opening: "1000000"}, {org: other, id: eur, currency: EUR, opening: "1000000"}]`
