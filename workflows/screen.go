package workflows

import (
	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// screen checks each name, and returns the hits and the list's version. It gives up only if the
// process is stopped, so that a failed call never counts as clean.
func (r *run) screen(names ...string) (hits []*pb.Hit, listVersion string) {
	for len(names) > 0 && !r.stopped() {
		screening := step{name: pb.Step_STEP_SCREEN, options: untilAnswered, unless: r.stopped}
		if done, err := do[activities.Screened](r, screening, screener.ScreenNames, r.org(), names); !r.stopped() {
			names = names[must(done, err).Count:]
			hits, listVersion = append(hits, done.Findings.GetHits()...), done.Findings.GetListVersion()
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
