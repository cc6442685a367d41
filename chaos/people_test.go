package chaos

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// ballot is a decision, and who sends it.
type ballot struct {
	by  person
	req *pb.DecideRequest
}

func (e *errand) cancellation() ballot {
	return ballot{e.maker, &pb.DecideRequest{Id: e.id, Verdict: process.Cancel}}
}

// race sends decisions at random moments within a window, some of them twice.
func (e *errand) race(window time.Duration, ballots ...ballot) {
	if len(ballots) > 1 {
		e.mishaps.add("decisions raced")
	}
	var sent sync.WaitGroup
	for _, b := range ballots {
		e.decisions++
		b.req.Org, b.req.DecisionId = "demo", fmt.Sprint("d", e.decisions)
		pauses := []time.Duration{time.Duration(e.Int64N(int64(window)))}
		if e.oneIn(4) {
			pauses = append(pauses, time.Duration(e.Int64N(int64(window))))
			e.mishaps.add("decision sent twice")
		}
		for _, pause := range pauses {
			sent.Go(func() {
				e.pause(pause)
				e.decide(b.by, b.req)
			})
		}
	}
	sent.Wait()
}

// follow answers a process's waits until it ends, or is left waiting for a person. It does the same for the
// case that gets its hit.
func (e *errand) follow(id string) *pb.Status {
	absent := e.oneIn(12)
	s := e.watch(id, func(s *pb.Status) bool {
		// A freeze that nobody lifted would end all payments from its account.
		walksAway := absent && forAPerson(s) && !s.GetCase().GetUnfreeze()
		return s.GetWait() == nil || !walksAway && e.answer(s)
	})
	if leftAHit(s) {
		e.follow("hit~" + s.GetReference())
	}
	return s
}

// watch shows each new status of a process to goOn, until that says no or the process ends. It leaves one
// that is stuck to the checks.
func (e *errand) watch(id string, goOn func(*pb.Status) bool) *pb.Status {
	seen := &pb.Status{}
	for changed := time.Now(); time.Since(changed) < stuckAfter && e.ctx.Err() == nil; {
		s, err := e.read(&pb.GetStatusRequest{Id: id, AfterVersion: new(seen.GetVersion()), Timeout: durationpb.New(5 * time.Second)})
		switch {
		case status.Code(err) == codes.NotFound:
			e.pause(250 * time.Millisecond)
			continue
		case err != nil:
			e.found(checkAnswers, "GetStatus %s: %v", id, err)
			return seen
		case process.Ended(s):
			return s
		case s.GetVersion() == seen.GetVersion():
			continue
		}
		if seen, changed = s, time.Now(); s.GetWait().GetKind() == pb.Wait_WAIT_SCHEDULE {
			changed = s.GetWait().GetDeadline().AsTime()
		}
		if !goOn(s) {
			return s
		}
	}
	e.mishaps.add(fmt.Sprintf("a client gave up on %s at %s", id, testbed.Story(seen)))
	return seen
}

// forAPerson reports whether the process will wait until a person decides.
func forAPerson(s *pb.Status) bool {
	switch s.GetWait().GetKind() {
	case pb.Wait_WAIT_APPROVAL:
		return s.GetPayment().GetApprovalTimeout() == nil
	case pb.Wait_WAIT_VERIFICATION:
		return strings.HasPrefix(s.GetOnboarding().GetHolder().GetName(), "Silent")
	case pb.Wait_WAIT_COMPLIANCE, pb.Wait_WAIT_INFORMATION, pb.Wait_WAIT_RESOLUTION:
		return true
	default:
		return false
	}
}

// answer decides the open wait, and reports whether there is more to come.
func (e *errand) answer(s *pb.Status) bool {
	says := func(by person, verdicts ...pb.Verdict) ballot {
		return ballot{by, testbed.VerdictOn(s, oneOf(e.Rand, verdicts...))}
	}
	var ballots []ballot
	switch wait := s.GetWait().GetKind(); {
	case wait == pb.Wait_WAIT_APPROVAL && !forAPerson(s):
		// This races the deadline.
		e.race(1500*time.Millisecond, says(e.approvers[0], process.Approve))
		return true
	case wait == pb.Wait_WAIT_APPROVAL:
		ballots = []ballot{says(e.approvers[0], process.Approve), says(e.approvers[1], process.Approve, process.Reject)}
	case s.GetCase().GetUnfreeze():
		// The first has opened the case, and must be refused.
		ballots = []ballot{says(e.analysts[0], process.Approve), says(e.analysts[1], process.Approve)}
	case wait == pb.Wait_WAIT_COMPLIANCE && s.GetCase().GetAccount() != "":
		// Most freeze, so that a short campaign has an account to unfreeze.
		ballots = []ballot{says(e.analysts[0], process.Reject), says(e.analysts[1], process.Approve, process.Reject, process.Reject)}
	case wait == pb.Wait_WAIT_COMPLIANCE && s.GetOnboarding() != nil && e.oneIn(3):
		ballots = []ballot{says(e.analysts[0], process.Ask)}
		ballots[0].req.Question = "Who owns it?"
	case wait == pb.Wait_WAIT_COMPLIANCE && s.GetPayment() != nil:
		ballots = []ballot{says(e.analysts[0], process.Approve, process.Approve, process.Block), says(e.analysts[1], process.Approve, process.Reject, process.Block)}
	case wait == pb.Wait_WAIT_COMPLIANCE, wait == pb.Wait_WAIT_VERIFICATION && forAPerson(s):
		ballots = []ballot{says(e.analysts[0], process.Approve, process.Approve, process.Reject), says(e.analysts[1], process.Approve, process.Reject)}
	case wait == pb.Wait_WAIT_INFORMATION:
		ballots = []ballot{says(e.maker, process.Answer)}
	case wait == pb.Wait_WAIT_SETTLEMENT && e.oneIn(8), s.GetReason() == pb.Reason_REASON_SETTLEMENT_UNKNOWN, s.GetReason() == pb.Reason_REASON_RELEASE_UNCONFIRMED:
		verdict, ok := e.askTheBank(s)
		if !ok {
			return s.GetReason() != pb.Reason_REASON_SETTLEMENT_UNKNOWN
		}
		for _, operator := range e.operators {
			if verdict != process.Reject || !slices.Contains(s.GetPayment().GetReleaseAskedBy(), operator.name) {
				ballots = append(ballots, says(operator, verdict))
			}
		}
	case s.GetReason() == pb.Reason_REASON_RECORDING_FAILED:
		if len(s.GetDecisions()) > 10 {
			return false
		}
		ballots = []ballot{says(e.operators[0], process.Retry)}
	case wait == pb.Wait_WAIT_RESOLUTION && s.GetPayIn() != nil:
		ballots = []ballot{says(e.operators[0], process.Approve), says(e.operators[1], process.Reject)}
		ballots[0].req.Account = "demo/" + strings.ToLower(s.GetPayIn().GetAmount().GetCurrency())
	case wait == pb.Wait_WAIT_RESOLUTION:
		ballots = []ballot{says(e.operators[1], process.Approve)}
	default:
		return true
	}
	if s.GetCancellable() && e.oneIn(4) {
		ballots = append(ballots, e.cancellation())
	}
	e.race(oneOf(e.Rand, 5*time.Millisecond, 100*time.Millisecond, 400*time.Millisecond), ballots...)
	return true
}

// askTheBank is an honest operator, who says only what the partner's books do.
func (e *errand) askTheBank(s *pb.Status) (verdict pb.Verdict, ok bool) {
	if s.GetPayment().GetRail() == "bank" {
		return e.askTheFileBank(s)
	}
	var booked rail.Answer
	if err := e.partner.direct.Get(e.ctx, "/transfers/"+s.GetReference(), &booked); err != nil && !partner.IsNotFound(err) {
		e.found(checkAnswers, "the sandbox's look-up: %v", err)
	}
	switch {
	case booked.State == rail.Declined:
		return process.Reject, true
	case booked.Left() && booked.Amount == money.Of(s.GetPayment().GetAmount()):
		return process.Approve, true
	default:
		return process.Retry, mayRetry(s) && e.oneIn(3)
	}
}

// mayRetry holds operators to one retry for each payment.
func mayRetry(s *pb.Status) bool {
	return s.GetWait().GetKind() == pb.Wait_WAIT_RESOLUTION && !slices.ContainsFunc(s.GetDecisions(), func(d *pb.Decision) bool { return d.GetVerdict() == process.Retry })
}
