package workflows

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// screen checks each name, and returns the hits and the list's version. It gives up only if the
// process is stopped, so that a failed call never counts as clean.
func (r *run) screen(names ...string) (hits []*pb.Hit, listVersion string) {
	for _, name := range names {
		if r.stopped() {
			break
		}
		found, err := do[*pb.Findings](r, step{name: pb.Step_STEP_SCREEN, options: untilAnswered, unless: r.stopped}, screener.Screen, r.org(), name)
		if !r.stopped() {
			hits, listVersion = append(hits, must(found, err).GetHits()...), found.GetListVersion()
		}
	}
	return hits, listVersion
}

// review waits for an analyst, who may also give the other verdicts. An approval is remembered, so
// that the same hits do not hold up the org again.
func (r *run) review(other ...pb.Verdict) *pb.Decision {
	d := r.wait(wait{
		kind: pb.Wait_WAIT_COMPLIANCE, verdicts: append([]pb.Verdict{process.Approve, process.Reject}, other...),
		timeout: r.status.GetPolicy().GetComplianceTimeout().AsDuration(), patient: true,
	})
	if hits := process.OpenHits(r.status); d.GetVerdict() == process.Approve && len(hits) > 0 {
		r.write(pb.Step_STEP_REMEMBER, screener.Remember, r.org(), process.ReferenceOf(r.status), &pb.Findings{Hits: hits}, d)
	}
	return d
}
