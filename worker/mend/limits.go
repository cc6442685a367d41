package mend

import (
	"context"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/kinds/limits"
	"github.com/sluice-gateway/sluice/internal/orglimits"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
)

// changedLimits puts back what a change made of its org's limits. To judge it again, under today's config, could undo it.
func (s stores) changedLimits(p *subject, step *temporalclient.Step) ([]write, error) {
	var first activities.LimitsReceipt
	if err := step.Result(&first); err != nil || !step.Completed {
		return nil, err
	}
	return []write{{p, first.At, func(ctx context.Context) error {
		return orglimits.PutBack(ctx, s.db, p.key.Org, limits.CurrencyOf(p.live), first.Settings)
	}}}, nil
}
