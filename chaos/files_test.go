package chaos

import (
	"cmp"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// ownAmount is one of a few that only this errand uses. No sum of two of them is another errand's either.
func (e *errand) ownAmount(currency money.Currency, nth int64) money.Amount {
	return money.Amount{Minor: int64(e.number+1)*100 + nth*10 + 1, Currency: currency}
}

func (e *errand) payByFile() {
	sum := e.ownAmount("CHF", 0)
	p := testbed.Payment(func(p *pb.Payment) {
		p.Account, p.Amount = "chf", money.Amount{Minor: 2 * sum.Minor, Currency: sum.Currency}.Proto()
		p.Beneficiary.Iban, p.Beneficiary.Address = e.ownIBAN(), &pb.Address{Town: "Köln", Country: "DE"}
	})
	e.begin(e.maker, &pb.StartRequest{Id: e.id, Process: &pb.StartRequest_Payment{Payment: p}})
	// Only the return of a half would fit twice.
	if s := e.follow(e.id); payments.Paid(s) && e.oneIn(3) {
		e.bank.receive(e.id, returnHabits[e.draw(e.bank.returns)], bankBooking{amount: sum, order: s.GetReference()})
	}
}

func (e *errand) depositByFile() {
	habit := depositHabits[e.draw(e.bank.deposits)]
	first := bankBooking{amount: e.ownAmount("CHF", 0), order: e.id + "-a", sender: "Ada " + e.id, text: "demo/chf"}
	second := first
	if !habit.twins {
		second.amount, second.order = e.ownAmount("CHF", 1), e.id+"-b"
	}
	e.bank.receive(e.id, habit, first, second)
}

// askTheFileBank is an honest operator, who trusts Sluice with its own outbox. The first rejects what the bank
// does not have. The second asks the carrier too.
func (e *errand) askTheFileBank(s *pb.Status) (verdict pb.Verdict, ok bool) {
	reference := process.ReferenceOf(s)
	// In this order, a file that is handed over meanwhile is seen.
	onItsWay, booked := e.bank.onItsWay(reference), e.books.lookUp(reference)
	switch {
	case booked.Left():
		return process.Approve, true
	case booked.State == rail.NotFound && mayRetry(s) && e.oneIn(5):
		return process.Retry, true
	default:
		return process.Reject, !onItsWay || s.GetReason() != pb.Reason_REASON_RELEASE_UNCONFIRMED
	}
}

// creditedByBank is the amount of a pay-in or a return that one of the bank's files has started.
func creditedByBank(s *pb.Status) (money.Amount, bool) {
	sum := money.Of(cmp.Or(s.GetPayIn().GetAmount(), s.GetReturn().GetAmount()))
	byFile := s.GetPayIn() != nil && s.GetPayIn().GetRail() != "sandbox"
	return sum, byFile || s.GetReturn() != nil && s.GetReturn().GetAccount() == fileAccounts[sum.Currency]
}

// byDeposit sorts the processes that the bank's credits have started, small amounts first. Nil has those that fit none.
func (a aftermath) byDeposit() map[*deposit][]*pb.Status {
	all := map[*deposit][]*pb.Status{}
	for _, d := range a.deposits {
		all[d] = nil
	}
	for _, s := range a.processes {
		if sum, ok := creditedByBank(s); ok {
			all[a.deposits[sum]] = append(all[a.deposits[sum]], s)
		}
	}
	for _, processes := range all {
		slices.SortFunc(processes, func(a, b *pb.Status) int {
			return cmp.Compare(minorOf(a.GetPayIn().GetAmount()), minorOf(b.GetPayIn().GetAmount()))
		})
	}
	return all
}

// clearTheDesk has staff decide the bank's open pay-ins by its books, and reports whether there were any.
// They do so at rest, when they can see all that Sluice has booked.
func (c *campaign) clearTheDesk(a aftermath) (decided bool) {
	for d, processes := range a.byDeposit() {
		if d == nil {
			continue
		}
		unbooked := slices.Clone(d.credits)
		// book strikes off the credits that a process stands for, and reports whether they were still unbooked.
		book := func(s *pb.Status) bool {
			sum, _ := creditedByBank(s)
			if i := slices.IndexFunc(unbooked, func(credit bankBooking) bool { return credit.amount == sum }); i >= 0 {
				unbooked = slices.Delete(unbooked, i, i+1)
				return true
			} else if len(unbooked) > 0 && sum == totalOf(unbooked) {
				unbooked = nil
				return true
			}
			return false
		}
		doubted := func(s *pb.Status) bool { return s.GetReason() == pb.Reason_REASON_POSSIBLE_DUPLICATE }
		for _, s := range processes {
			if !doubted(s) && s.GetState() != pb.State_STATE_REJECTED && s.GetPayIn().GetDirectedFrom() == "" {
				book(s)
			}
		}
		for _, s := range processes {
			if s.GetWait() != nil {
				c.decidePayIn(s, !doubted(s) || book(s))
				decided = true
			}
		}
	}
	return decided
}

func (c *campaign) decidePayIn(s *pb.Status, isNews bool) {
	by, req := c.operators[0], testbed.VerdictOn(s, process.Approve)
	req.Org, req.DecisionId = s.GetOrg(), "desk-"+s.GetWait().GetId()
	switch {
	case !isNews:
		req.Verdict = process.Reject
	case s.GetWait().GetKind() == pb.Wait_WAIT_COMPLIANCE:
		by = c.analysts[0]
	case s.GetReason() == pb.Reason_REASON_ACCOUNT_UNKNOWN:
		req.Account = "demo/" + fileAccounts[money.Of(s.GetPayIn().GetAmount()).Currency]
	}
	c.decide(by, req)
}

// checkDeposits adds up what was booked for each, however many processes it took.
func (c *campaign) checkDeposits(a aftermath, entries map[string][]*pb.Entry) {
	for d, processes := range a.byDeposit() {
		var booked effect
		var endings []string
		for _, s := range processes {
			booked.add(entries[s.GetReference()])
			sum, _ := creditedByBank(s)
			endings = append(endings, sum.String()+" "+endingOf(s))
		}
		if d == nil {
			c.found(checkCredits, "the bank never had %q", endings)
		} else if total := totalOf(d.credits).Minor; booked != (effect{customer: total, rail: -total}) {
			c.found(checkCredits, "%s brought %d, and %+v was booked by %q", d.name, total, booked, endings)
		}
	}
}
