package watcher

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// Recheck holds an approved verdict against the facts as they are now. It comes back clear if all its
// problems have gone, and in the facts' words if some have. Newer problems are left to the next run.
func (w *Watcher) Recheck(ctx context.Context, approved Verdict) (Verdict, error) {
	f, err := w.gather(ctx, "")
	// What the facts cannot show to have gone is taken to be there.
	if err != nil || !f.whole() || slices.Contains(approved.Problems, ownFinding) {
		return approved, err
	}
	isNew := func(problem string) bool { return !slices.Contains(approved.Problems, problem) }
	// A process that has failed again has a new wait, and is in no less trouble.
	f.Failed = slices.DeleteFunc(f.Failed, func(s summary) bool {
		return !slices.ContainsFunc(approved.Problems, func(problem string) bool { return strings.HasPrefix(problem, string(s.Reference)+" ") })
	})
	f.Overdue = slices.DeleteFunc(f.Overdue, func(s summary) bool { return isNew(s.problem()) })
	f.Doctor = slices.DeleteFunc(f.Doctor, func(d doctor.Finding) bool { return isNew(doctorProblem(d)) })
	f.Partners = slices.DeleteFunc(f.Partners, func(p store.PartnerCalls) bool { return isNew(partnerProblem(p)) })
	f.FailedCount, f.OverdueCount, f.DoctorCount = int64(len(f.Failed)), int64(len(f.Overdue)), len(f.Doctor)

	left := f.verdict(nil)
	if slices.Equal(slices.Sorted(slices.Values(left.Problems)), slices.Sorted(slices.Values(approved.Problems))) {
		return approved, nil
	}
	return left, nil
}

// whole reports whether every check ran, and every problem is listed.
func (f facts) whole() bool {
	return f.Error == "" && len(f.Failed) < maxProblems && len(f.Overdue) < maxProblems && f.DoctorCount == len(f.Doctor)
}
