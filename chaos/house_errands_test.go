package chaos

import (
	"fmt"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// errands are a house bank's share of the mix.
func (b *houseBank) errands() []errandSort {
	return []errandSort{{3, b.payRun}, {1, b.payBatch}, {1, b.deposit}}
}

func (b *houseBank) payBatch(e *errand) {
	e.runBatch(batchRun{sheet: e.fileSheet(b.currency), verdict: process.Approve})
}

// payRun starts payments of two purposes at once, so that they share a file of two blocks. Operators recall some.
func (b *houseBank) payRun(e *errand) {
	testbed.Concurrently(4, func(nth int) {
		own := e.part(nth)
		sum := e.ownAmount(b.currency, int64(nth))
		sum.Minor *= 2
		to := &pb.Beneficiary{Name: own.id, Iban: e.ownIBAN()}
		if b.scheme == "ACH" {
			to = &pb.Beneficiary{Name: own.id, RoutingNumber: payeesRouting, AccountNumber: fmt.Sprint(sum.Minor)}
		}
		p := &pb.Payment{Account: fileAccounts[b.currency], Amount: sum.Proto(), Beneficiary: to, Purpose: []string{"SALA", "SUPP"}[nth%2]}
		own.begin(e.maker, &pb.StartRequest{Id: own.id, Process: &pb.StartRequest_Payment{Payment: p}})
		if s := own.seeItSent(); nth == 3 {
			own.recall(s)
		}
	})
}

// seeItSent has a payment approved if the controls stop it, and retried if its send was given up, as an outage past the deadline makes it.
func (e *errand) seeItSent() *pb.Status {
	return e.watch(e.id, func(s *pb.Status) bool {
		sent := slices.ContainsFunc(s.GetTimeline(), func(item *pb.TimelineItem) bool { return item.GetWait() == pb.Wait_WAIT_SETTLEMENT })
		if s.GetWait().GetKind() == pb.Wait_WAIT_APPROVAL {
			e.race(time.Millisecond, ballot{e.approvers[0], testbed.VerdictOn(s, process.Approve)})
		} else if !sent && s.GetWait() != nil && e.decisions < 5 {
			e.mishaps.add("send given up, and retried")
			e.race(time.Millisecond, ballot{e.operators[0], testbed.VerdictOn(s, process.Retry)})
		}
		return !sent
	})
}

// recall races the closing of the file. Nobody confirms a release or approves a settlement, so
// all that ends at a house bank, Sluice has ended by itself.
func (e *errand) recall(s *pb.Status) {
	if s.GetWait() != nil && e.books.lookUp(process.ReferenceOf(s)).State == rail.NotFound {
		e.mishaps.add("recall from a shared file")
		e.race(oneOf(e.Rand, time.Millisecond, shortWindow), ballot{e.operators[0], testbed.VerdictOn(s, process.Reject)})
	}
}

func (b *houseBank) deposit(e *errand) {
	credit := bankBooking{amount: e.ownAmount(b.currency, 0), order: e.id, sender: "Ada " + e.id, text: "demo/" + fileAccounts[b.currency]}
	b.dialect.credit(b.book(e.books.receive(e.id, credit).details()))
}

// awaitsItsFile reports whether a payment has yet to end at a house bank, and no operator has recalled it.
func (c *campaign) awaitsItsFile(s *pb.Status) bool {
	return c.houseOf(s) != nil && !process.Ended(s) && !wasGiven(s, process.Reject)
}

// houseOf is nil but for a payment that a house bank carries.
func (c *campaign) houseOf(s *pb.Status) *houseBank {
	for _, b := range c.houses {
		if s.GetPayment().GetAccount() == fileAccounts[b.currency] {
			return b
		}
	}
	return nil
}
