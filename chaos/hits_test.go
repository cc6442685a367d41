package chaos

import (
	"cmp"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// alias is on no list. Only accounts that have had a hit are paid under it.
const alias = "Harmless Imports"

// ownIBAN is an account that only this errand pays, since a hit stays on the account.
func (e *errand) ownIBAN() string {
	return load.GermanIBAN(37040044, uint64(e.number))
}

// payUnderAnotherName is a maker who sees a review, cancels it, and tries the same account again.
func (e *errand) payUnderAnotherName() {
	e.order(testbed.Sanctioned)
	if s := e.watch(e.id, func(s *pb.Status) bool { return s.GetWait() == nil }); s.GetWait().GetKind() == pb.Wait_WAIT_COMPLIANCE {
		e.race(1, e.cancellation())
		again := *e
		again.id += "-again"
		paying(func(p *pb.Payment) { p.Beneficiary.Name = alias })(&again)
	}
	// Only now do analysts turn to the first hit. Had they cleared it, the account would be free.
	e.follow(e.id)
}

// hasHit goes by what the client asked for, whatever Sluice has found.
func hasHit(s *pb.Status) bool {
	name := s.GetPayment().GetBeneficiary().GetName() + s.GetOnboarding().GetHolder().GetName()
	return strings.HasPrefix(name, "Sanctioned") || strings.HasPrefix(name, alias)
}

// analystsWord is the decision that ended a review. One that stopped the process before any review is none.
func analystsWord(s *pb.Status) *pb.Decision {
	for _, d := range s.GetDecisions() {
		if d.GetOutcome() == process.Applied && d.GetWait() == pb.Wait_WAIT_COMPLIANCE && d.GetVerdict() != process.Ask && lastReview(s) >= 0 {
			return d
		}
	}
	return nil
}

// lastReview is a place on the timeline, or -1.
func lastReview(s *pb.Status) int {
	for i, item := range slices.Backward(s.GetTimeline()) {
		if item.GetWait() == pb.Wait_WAIT_COMPLIANCE {
			return i
		}
	}
	return -1
}

// leftAHit reports whether a process was stopped with a hit that no analyst had judged.
func leftAHit(s *pb.Status) bool {
	stopped := s.GetState() == pb.State_STATE_CANCELLED || s.GetState() == pb.State_STATE_REJECTED
	return stopped && hasHit(s) && analystsWord(s) == nil
}

// confirmedSince reports whether an analyst approved a payment, and only then were the hits that it had from an earlier one
// confirmed. If it is screened after that, it has a hit of which its analyst did not know.
func (a aftermath) confirmedSince(s *pb.Status, hits []*pb.Hit) bool {
	word := analystsWord(s)
	return word.GetVerdict() == process.Approve && !slices.ContainsFunc(hits, func(hit *pb.Hit) bool {
		return !hit.GetConfirmed() || !slices.ContainsFunc(a.processes, func(other *pb.Status) bool {
			later := analystsWord(other)
			return cmp.Or(other.GetCase().GetAboutReference(), other.GetReference()) == hit.GetEarlierPayment() &&
				later.GetVerdict() != process.Approve && later.GetTime().AsTime().After(word.GetTime().AsTime())
		})
	})
}

func isHitCase(s *pb.Status) bool { return len(s.GetCase().GetHits()) > 0 }

func (c *campaign) checkHits(a aftermath) {
	cases := map[string]int{}
	for _, s := range a.processes {
		if about := s.GetCase().GetAboutReference(); isHitCase(s) {
			if cases[about]++; about == "" || !leftAHit(a.byName[about]) && !a.confirmedSince(a.byName[about], s.GetCase().GetHits()) {
				c.found(checkHits, "%s is about no unjudged hit: %s", s.GetId(), s.GetCase().GetTitle())
			}
		}
	}
	for _, s := range a.processes {
		if n := cases[s.GetReference()]; leftAHit(s) && n != 1 {
			c.found(checkHits, "%s has %d cases: %s", s.GetId(), n, testbed.Story(s))
		}
		if review := lastReview(s); review >= 0 && a.transfers[s.GetReference()] != nil {
			since := s.GetTimeline()[review:]
			first := slices.IndexFunc(since, func(item *pb.TimelineItem) bool {
				return item.GetStep() == pb.Step_STEP_SCREEN || item.GetStep() == pb.Step_STEP_SUBMIT
			})
			if first < 0 || since[first].GetStep() != pb.Step_STEP_SCREEN {
				c.found(checkScreened, "%s was not: %s", s.GetId(), testbed.Story(s))
			}
		}
	}
}

// blockedBy is the money that an analyst has stopped in a process, on its way out or in.
func (c *campaign) blockedBy(s *pb.Status) money.Amount {
	switch verdict := analystsWord(s).GetVerdict(); {
	case verdict == process.Block:
		return money.Of(s.GetPayment().GetAmount())
	case verdict == process.Reject && s.GetPayIn() != nil:
		return c.promises.incoming[s.GetId()]
	default:
		return money.Amount{}
	}
}

func (c *campaign) checkBlocked(a aftermath, accounts []*pb.Account) {
	missing := map[money.Currency]int64{}
	for _, s := range a.processes {
		sum := c.blockedBy(s)
		missing[sum.Currency] += sum.Minor
	}
	for _, book := range accounts {
		if book.GetOrg() == string(process.Platform) && strings.HasPrefix(book.GetId(), "blocked-") {
			missing[money.Currency(book.GetCurrency())] -= minorOf(book.GetAvailable())
		}
	}
	for currency, minor := range missing {
		if minor != 0 {
			c.found(checkBlocked, "the book in %s lacks %d", currency, minor)
		}
	}
}
