package rescreen

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/cases"
	"github.com/sluice-gateway/sluice/internal/kinds/onboardings"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// screen checks the holder and the owners in one call, and so against one version.
func (r *Rescreener) screen(ctx context.Context, h holder) (*pb.Findings, error) {
	if h.Status == nil {
		return nil, errors.New("its record is damaged")
	}
	var all process.Party
	for _, party := range (onboardings.Kind{}).Parties(h.Status) {
		all.Texts = append(all.Texts, party.Texts...)
	}
	return r.checker.Check(ctx, process.Org(h.Status.GetOrg()), h.Reference, all)
}

// report opens one case for an account's hits that no analyst has had.
func (r *Rescreener) report(ctx context.Context, tx store.Tx, p pass, h holder) error {
	application := h.Status.GetOnboarding()
	file := &pb.Case{
		Title:   fmt.Sprintf("The account %s of %s has a new hit", application.GetAccount(), application.GetHolder().GetName()),
		Account: application.GetAccount(), About: h.Status.GetId(), AboutReference: string(h.Reference), ListVersion: p.version,
	}
	digest := sha256.New()
	for _, hit := range process.Uncleared(h.found.GetHits()) {
		if fresh, err := note(ctx, tx, p, h, hit); err != nil {
			return err
		} else if fresh {
			file.Hits = append(file.Hits, hit)
			fmt.Fprintf(digest, "%q", []string{hit.GetScreened(), hit.GetId(), hit.GetEntryVersion()})
		}
	}
	if len(file.GetHits()) == 0 {
		return nil
	}
	id := process.DerivedID("holder", string(h.Reference), fmt.Sprintf("%.8x", digest.Sum(nil)))
	_, err := tx.Claim(ctx, cases.ForHits(process.Org(h.Status.GetOrg()), id, file, r.deadline))
	return err
}

// note remembers a hit, and reports whether it is new. The onboarding's own are not: it opened the account in spite of them.
func note(ctx context.Context, tx store.Tx, p pass, h holder, hit *pb.Hit) (fresh bool, err error) {
	metBefore, err := store.One(ctx, tx, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM holder_hits WHERE reference = $1 AND screened = $2 AND hit_id = $3)`,
		h.Reference, hit.GetScreened(), hit.GetId())
	if err != nil {
		return false, err
	}
	judged := slices.ContainsFunc(h.Status.GetOnboarding().GetHits(), func(then *pb.Hit) bool {
		switch {
		case then.GetId() != hit.GetId() || then.GetScreened() != hit.GetScreened():
			return false
		case then.GetEntryVersion() != "":
			return then.GetEntryVersion() == hit.GetEntryVersion()
		default:
			// The release kept no version, so its hit stands for the entry as it is first met. The matcher may
			// now prefer another alias, but after the first pass another alias shows a change of the entry.
			return !metBefore && (p.first || then.GetName() == hit.GetName())
		}
	})
	fresh, err = tx.Changed(ctx, `INSERT INTO holder_hits (reference, screened, hit_id, entry_version) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		h.Reference, hit.GetScreened(), hit.GetId(), hit.GetEntryVersion())
	return fresh && !judged, err
}
