package mend

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// This file reads what the engine knows of a batch. Its history has only counts, and names no row.

// lostItems reports whether this is a batch whose items the database has lost, or has as they once were.
func (p *subject) lostItems() bool {
	return p.live.GetBatch() != nil && (p.gap == NoRecord || p.gap == RecordBehind)
}

func (p *subject) lostRows() bool {
	return p.gap == NoRecord || p.record.GetBatch().GetPhase() == pb.Phase_PHASE_READING
}

func (p *subject) sending() bool { return p.live.GetBatch().GetPhase() >= pb.Phase_PHASE_SENDING }

// cutShort reports whether a step that sends or drops rows was under way when sends were stopped. No count has what it did.
func (p *subject) cutShort(stopped time.Time) bool {
	return slices.ContainsFunc(p.stories[len(p.stories)-1].Steps, func(step *temporalclient.Step) bool {
		return !step.Completed && step.Scheduled.Before(stopped) && slices.Contains([]string{"SendItems", "HearItems", "ReserveItems"}, step.Name)
	})
}

// heldAt is when the batch took its money, or zero if it has yet to, or has given it all back unsent.
func (p *subject) heldAt() (at time.Time, err error) {
	held := p.sending() || p.live.GetPolicy().GetDue() == nil && p.live.GetBatch().GetPhase() > pb.Phase_PHASE_OPENING
	for _, step := range p.stories[len(p.stories)-1].Steps {
		var carried activities.Carried
		if step.Name == "ReserveItems" {
			err = errors.Join(err, step.Result(&carried))
		}
		held = held || carried.Funds == ledger.Reserved
	}
	if !held || process.Ended(p.live) && !p.sending() {
		return at, err
	}
	at = p.live.GetStartedAt().AsTime()
	for _, item := range p.live.GetTimeline() {
		if item.GetStep() == pb.Step_STEP_RESERVE {
			at = item.GetStartedAt().AsTime()
		}
	}
	return at, err
}

func count(states []*pb.ItemTally, state pb.State) int32 {
	for _, t := range states {
		if t.GetState() == state {
			return t.GetCount()
		}
	}
	return 0
}

// findBatchFiles notes the batches whose rows cannot be read again, and reports whether any of them needs its rows.
func (s stores) findBatchFiles(ctx context.Context, subjects []*subject) (lacking bool, err error) {
	for _, p := range subjects {
		if !p.lostItems() || !p.lostRows() {
			continue
		}
		order := p.live.GetBatch()
		_, err := s.db.OpenFile(ctx, store.FileHash(order.GetFile()))
		if p.lostFile = errors.Is(err, store.ErrNotFound); err != nil && !p.lostFile {
			return false, err
		}
		if p.lostFile && (!process.Ended(p.live) || p.sending()) {
			lacking, p.problem = true, fmt.Sprintf("its file %q was only in the database; upload it again, with the SHA-256 %s, and mend again", order.GetName(), order.GetFile())
		}
	}
	return lacking, nil
}
