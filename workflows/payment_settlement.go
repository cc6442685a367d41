package workflows

import (
	"cmp"
	"errors"

	"go.temporal.io/sdk/temporal"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// settlement reports whether the money left. It returns only when the rail or operators have said.
func (p *payment) settlement(answer rail.Answer) bool {
	p.order.ExecutionDate = cmp.Or(answer.ExecutionDate, p.order.GetExecutionDate())
	if answer.State == rail.Pending || p.calledBack() {
		if d := p.wait(wait{kind: pb.Wait_WAIT_SETTLEMENT, verdicts: yesOrNo, timeout: p.policy.GetSettlementTimeout().AsDuration()}); d != nil {
			return p.follow(d)
		}
		answer = p.lookUp()
	}
	if answer.State == rail.Refused {
		return p.conclusion(answer, pb.Reason_REASON_RAIL_REFUSED)
	}
	return p.conclusion(answer, pb.Reason_REASON_SETTLEMENT_UNKNOWN)
}

// conclusion takes the rail's answer if that is final, and otherwise puts a doubt to the operators.
func (p *payment) conclusion(answer rail.Answer, doubt pb.Reason) bool {
	switch {
	case p.calledBack():
		// The wait hears it.
	case answer.Left():
		p.agree(answer.Amount)
		return true
	case answer.State == rail.Declined || answer.State == rail.Withheld:
		p.order.BankReason = payments.BankReason(answer.Code)
		return false
	}
	d := p.resolve(doubt, process.Approve, process.Reject, process.Retry)
	if doubt == pb.Reason_REASON_RELEASE_UNCONFIRMED && d.GetVerdict() == process.Reject {
		return false
	}
	p.order.ReleaseAskedBy = nil
	return p.follow(d)
}

// follow acts on the word of the rail, or of an operator, on whether the money left.
func (p *payment) follow(d *pb.Decision) bool {
	switch byRail := d.GetActor().GetPartner(); {
	case d.GetVerdict() == process.Retry:
		return p.settlement(p.retry())
	case d.GetVerdict() == process.Reject:
		p.order.BankReason = d.GetBankReason()
		return !byRail && p.has(secondOperator) && p.recall(d)
	case byRail:
		p.agree(money.Of(d.GetAmount()))
	}
	return true
}

// recall follows an operator's word that the money did not leave. It takes back what has not gone yet, and unless
// that leaves no doubt, a second operator must say the same.
func (p *payment) recall(d *pb.Decision) (left bool) {
	answer, err := do[rail.Answer](p.run, step{name: pb.Step_STEP_RECALL, options: askOrGiveUp}, rails.Recall, p.rail, p.hold.Reference)
	if err != nil {
		// The transfer may yet go, so the word does not count.
		return p.conclusion(rail.Answer{}, pb.Reason_REASON_SETTLEMENT_UNKNOWN)
	}
	p.order.ReleaseAskedBy = process.PersonOf(d.GetActor())
	return p.conclusion(answer, pb.Reason_REASON_RELEASE_UNCONFIRMED)
}

// retry asks the rail again, and sends what it does not have, if that is still safe.
func (p *payment) retry() rail.Answer {
	switch answer := p.lookUp(); {
	case answer.Known():
		return answer
	case !p.has(honestRetry):
		return rail.Answer{State: rail.Pending}
	case answer.State == rail.NotFound && p.status.GetRecoveries() == 0:
		if p.stillClean() {
			return p.send(askOrGiveUp)
		}
		p.openCase(&pb.Findings{Hits: p.unjudged(p.order.GetHits()), ListVersion: p.order.GetListVersion()})
		return answer
	default:
		return answer
	}
}

// agree holds the payment until what the rail moved is what was ordered, or an operator accepts it.
func (p *payment) agree(moved money.Amount) {
	p.order.SettledAmount = moved.Proto()
	for payments.Moved(p.order) != p.hold.Amount {
		if p.resolve(pb.Reason_REASON_SETTLEMENT_MISMATCH, process.Approve, process.Retry).GetVerdict() == process.Approve {
			return
		}
		if answer := p.lookUp(); answer.Left() {
			p.order.SettledAmount = answer.Amount.Proto()
		}
	}
}

func (p *payment) lookUp() rail.Answer {
	return answerOf(do[rail.Answer](p.run, step{name: pb.Step_STEP_LOOK_UP, options: askOrGiveUp}, rails.LookUp, p.rail, p.hold.Reference))
}

// answerOf is the result of a call to the rail. It is empty if the rail never gave one.
func answerOf(answer rail.Answer, err error) rail.Answer {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == activities.RailRefused {
		answer.State = rail.Refused
	}
	return answer
}
