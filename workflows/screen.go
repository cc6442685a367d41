package workflows

import (
	"cmp"
	"slices"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"
)

// screen checks each of the process's parties. It gives up only if the process is stopped, so that a failed
// call never counts as clean.
func (r *run) screen() (hits []*pb.Hit, listVersion string) {
	for parties := process.KindOf(r.status).Parties(r.status); len(parties) > 0; {
		if r.stopped() {
			r.halfScreened = true
			return hits, ""
		}
		screening := step{name: pb.Step_STEP_SCREEN, options: untilAnswered, unless: r.stopped}
		if done, err := do[activities.Screened](r, screening, screener.ScreenNames, r.org(), parties, process.ReferenceOf(r.status)); !r.stopped() {
			parties = parties[must(done, err).Count:]
			hits, listVersion = append(hits, done.Findings.GetHits()...), done.Findings.GetListVersion()
		}
	}
	return hits, listVersion
}

// review waits for an analyst, who may also give the other verdicts. What they say of the hits is remembered.
func (r *run) review(other ...pb.Verdict) *pb.Decision {
	d := r.wait(wait{
		kind: pb.Wait_WAIT_COMPLIANCE, verdicts: append([]pb.Verdict{process.Approve, process.Reject}, other...),
		timeout: r.status.GetPolicy().GetComplianceTimeout().AsDuration(), patient: true,
	})
	confirms := d.GetVerdict() == process.Reject || d.GetVerdict() == process.Block
	if !confirms && d.GetVerdict() != process.Approve {
		return d
	}
	r.judged = process.OpenHits(r.status)
	payee := compliance.Payee{
		Account: process.KindOf(r.status).Review(r.status).Account,
		Payment: process.Reference(cmp.Or(r.status.GetCase().GetAboutReference(), r.status.GetReference())),
	}
	if len(r.judged) > 0 && (!confirms || payee.Account != "" && r.has(hitsOutlive)) {
		r.write(pb.Step_STEP_REMEMBER, screener.Remember, r.org(), process.ReferenceOf(r.status), &pb.Findings{Hits: r.judged}, d, payee)
	}
	return d
}

// unjudged returns the hits that neither a clearance nor this process's analyst has dealt with, as the lists stand.
func (r *run) unjudged(hits []*pb.Hit) []*pb.Hit {
	return slices.DeleteFunc(process.Uncleared(hits), func(hit *pb.Hit) bool {
		return slices.ContainsFunc(r.judged, func(seen *pb.Hit) bool {
			// The release's hits have no version.
			sameEntry := seen.GetId() == hit.GetId() && (seen.GetEntryVersion() == "" || seen.GetEntryVersion() == hit.GetEntryVersion())
			return sameEntry && (seen.GetConfirmed() || !hit.GetConfirmed())
		})
	})
}

// reportHits comes after the end of a process that was stopped early. Compliance still gets its hits, also those
// that it was not screened for in time.
func (r *run) reportHits() {
	kind := process.KindOf(r.status)
	review := kind.Review(r.status)
	found := &pb.Findings{Hits: r.unjudged(review.Hits), ListVersion: review.ListVersion}
	wentAhead := r.status.GetState() == pb.State_STATE_COMPLETED || process.Reached(r.status, process.Stage{Step: pb.Step_STEP_SUBMIT})
	screened := review.ListVersion != "" && !r.halfScreened
	if wentAhead || screened && len(found.GetHits()) == 0 || !r.has(hitsOutlive) {
		return
	}
	if !screened {
		found.Reset()
		for parties := kind.Parties(r.status); len(parties) > 0; {
			done := must(await[activities.Screened](r, step{options: untilAnswered}, false, screener.ScreenNames, r.org(), parties, process.ReferenceOf(r.status)))
			parties, found.ListVersion = parties[done.Count:], done.Findings.GetListVersion()
			found.Hits = append(found.Hits, r.unjudged(done.Findings.GetHits())...)
		}
	}
	if len(found.GetHits()) > 0 {
		r.openCase(found)
	}
}

// openCase leaves nothing on the timeline, since customers read that.
func (r *run) openCase(found *pb.Findings) {
	must(await[struct{}](r, step{options: untilWritten}, false, screener.ReportHits, r.unsaved(), found))
}
