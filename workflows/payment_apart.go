package workflows

import (
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// apart is the story of an item that its batch has set apart. The money is held, and the batch's approval stands.
func (p *payment) apart() process.Ending {
	switch open := p.status.GetWait(); {
	case p.status.GetCancellable():
		// The batch's screening has found a hit.
		if !p.compliance() || !p.commit() {
			return p.withdraw(*p.stop)
		}
		return p.settle(p.submit())
	case open == nil:
		process.CloseCurrent(p.status, p.now())
		return p.settle(p.submit())
	default:
		// What is left of the wait for the bank gives the decisions that the batch has passed on time to arrive.
		if d := p.awaitAnswer(wait{timeout: max(time.Millisecond, open.GetDeadline().AsTime().Sub(p.now()))}); d != nil {
			return p.conclude(p.follow(d))
		}
		return p.conclude(p.conclusion(p.lookUp(), pb.Reason_REASON_SETTLEMENT_UNKNOWN))
	}
}
