package chaos

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// limits are a currency's, in minor units.
type limits struct{ threshold, dailyUnapproved, dailyTotal int64 }

// limitsOf has kronor use up their day in the course of a campaign. The other currencies never do, or else
// no later payment would take the fast path.
func limitsOf(processes int) map[money.Currency]limits {
	const ample = 1e14
	return map[money.Currency]limits{
		"EUR": {10_000_00, ample, ample}, "USD": {10_000_00, ample, ample}, "JPY": {1_000_000, ample, ample}, "CHF": {100_000_00, ample, ample},
		"SEK": {1_000_00, 12_00 * int64(processes), 28_00 * int64(processes)},
	}
}

func (c *campaign) approvalConfig() string {
	amounts := func(of func(limits) int64) string {
		var all []string
		for currency, l := range c.limits {
			all = append(all, fmt.Sprintf("%s: %q", currency, money.Amount{Minor: of(l), Currency: currency}.Value()))
		}
		return strings.Join(all, ", ")
	}
	return fmt.Sprintf("approval: {thresholds: {%s}, dailyUnapproved: {%s}, dailyTotal: {%s}}", amounts(func(l limits) int64 { return l.threshold }),
		amounts(func(l limits) int64 { return l.dailyUnapproved }), amounts(func(l limits) int64 { return l.dailyTotal }))
}

// payInParts is a maker who stays below the threshold with each part of an invoice.
func (e *errand) payInParts() { e.payAtOnce(4, "400", "") }

func (e *errand) payTwice() { e.payAtOnce(2, "300", "Invoice "+e.id) }

// payAtOnce sends the same payment under several ids, to whichever servers.
func (e *errand) payAtOnce(times int, kronor, memo string) {
	testbed.Concurrently(times, func(nth int) {
		own := e.part(nth)
		own.begin(e.maker, &pb.StartRequest{Id: own.id, Process: &pb.StartRequest_Payment{Payment: &pb.Payment{
			Account: "sek", Amount: &pb.Money{Value: kronor, Currency: "SEK"}, Memo: memo, Beneficiary: &pb.Beneficiary{Name: "Ada " + e.id, Iban: e.ownIBAN()},
		}}})
		for _, warning := range own.follow(own.id).GetPayment().GetWarnings() {
			e.mishaps.add("payment with the warning " + process.Word(warning))
		}
	})
}

// checkControls adds up what went to the banks, and was not declined. A campaign is shorter than any window.
func (c *campaign) checkControls(a aftermath) {
	type payee struct {
		currency money.Currency
		account  string
	}
	type invoice struct {
		payee
		minor int64
		memo  string
	}
	total, unapproved, byPayee, paid := map[money.Currency]int64{}, map[money.Currency]int64{}, map[payee]int64{}, map[invoice]string{}
	for _, s := range a.processes {
		if s.GetPayment() == nil || a.transfers[s.GetReference()] == nil || s.GetState() == pb.State_STATE_REJECTED || s.GetState() == pb.State_STATE_CANCELLED {
			continue
		}
		p, sum := s.GetPayment(), money.Of(s.GetPayment().GetAmount())
		// checkRow has seen to the approval of a batch.
		if total[sum.Currency] += sum.Minor; s.GetInBatch() != nil || wasApproved(s) {
			continue
		}
		to := payee{sum.Currency, p.GetBeneficiary().GetIban() + p.GetBeneficiary().GetRoutingNumber() + p.GetBeneficiary().GetAccountNumber()}
		unapproved[sum.Currency] += sum.Minor
		if byPayee[to] += sum.Minor; byPayee[to] >= c.limits[sum.Currency].threshold {
			c.found(checkLimits, "with %s, %v got %d and no approval", s.GetId(), to, byPayee[to])
		}
		this := invoice{to, sum.Minor, p.GetMemo()}
		if twin := paid[this]; twin != "" && this.memo != "" {
			c.found(checkLimits, "%s and %s both paid %q with no approval", twin, s.GetId(), this.memo)
		}
		paid[this] = s.GetId()
	}
	for currency, l := range c.limits {
		if unapproved[currency] > l.dailyUnapproved || total[currency] > l.dailyTotal {
			c.found(checkLimits, "%s has the limits %+v, and %d were paid, %d with no approval", currency, l, total[currency], unapproved[currency])
		}
	}
}

func wasApproved(s *pb.Status) bool {
	return slices.ContainsFunc(s.GetDecisions(), func(d *pb.Decision) bool {
		return d.GetWait() == pb.Wait_WAIT_APPROVAL && d.GetVerdict() == process.Approve && d.GetOutcome() == process.Applied
	})
}
