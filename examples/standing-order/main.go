// Command standing-order is the sluice program with one more kind of process.
package main

import (
	"fmt"
	"strconv"
	"time"

	examplev1 "example.com/standing-order/gen/example/v1"

	"github.com/sluice-gateway/sluice"
	sluicev1 "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

type order = *examplev1.StandingOrder

func main() {
	sluice.Main(sluice.Define(sluice.Spec[order]{
		Name:  "standing-order",
		About: "Pay the same beneficiary on a schedule, beginning now.",
		Check: check,
		Pays:  payment,
		Summary: func(o order) string {
			return fmt.Sprintf("%s to %s every %s", sluice.Amount(o.GetAmount()), o.GetBeneficiary().GetName(), o.GetEvery().AsDuration())
		},
		Money: func(o order) string {
			return fmt.Sprintf("In its payments, of which %d have been started", o.GetStarted())
		},
	}, run))
}

func check(o order, problems sluice.Problems) {
	if every := o.GetEvery().AsDuration(); every < time.Second || every > 366*24*time.Hour {
		problems.Add("every", "must be from a second to a year")
	}
	if o.GetTimes() < 0 {
		problems.Add("times", "must not be negative")
	}
}

func payment(o order) *sluicev1.Payment {
	return &sluicev1.Payment{Account: o.GetAccount(), Amount: o.GetAmount(), Beneficiary: o.GetBeneficiary()}
}

// run keeps all that it knows in the message, since it begins again from the top after Continue.
func run(r *sluice.Run[order]) sluice.Ending {
	for o := r.Message(); o.GetTimes() == 0 || o.GetStarted() < o.GetTimes(); o.Started++ {
		if r.IsLong() {
			return sluice.Continue
		}
		due := r.StartedAt().Add(time.Duration(o.GetStarted()) * o.GetEvery().AsDuration())
		if !r.WaitUntil(due) || !r.Pay(strconv.Itoa(int(o.GetStarted()+1)), payment(o)) {
			return sluice.Stopped
		}
	}
	return sluice.Completed
}
