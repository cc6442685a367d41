package activities

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// RailRefused is the type of the error of a rail that will not take an order.
const RailRefused = "RailRefused"

// heed tells Temporal what a partner's error says about trying again.
func heed(err *error) {
	if errors.Is(*err, rail.ErrRefused) {
		*err = temporal.NewNonRetryableApplicationError((*err).Error(), RailRefused, nil)
	} else if pause := partner.Pause(*err); pause > 0 {
		options := temporal.ApplicationErrorOptions{NextRetryDelay: pause}
		if errors.Is(*err, partner.ErrTurnedAway) {
			// The log is left to the calls that really failed.
			options.Category = temporal.ApplicationErrorCategoryBenign
		}
		*err = temporal.NewApplicationErrorWithOptions((*err).Error(), "PartnerBusy", options)
	}
}

func triesLeft(ctx context.Context) partner.Tries {
	if !activity.IsActivity(ctx) {
		return partner.Endless
	}
	info := activity.GetInfo(ctx)
	switch policy := info.RetryPolicy; {
	case policy == nil:
		// An older engine does not say. Five is the only limit that a step at a partner has.
		return partner.Tries(5 - (info.Attempt-1)%5)
	case policy.MaximumAttempts == 0:
		return partner.Endless
	default:
		return partner.Tries(policy.MaximumAttempts - info.Attempt + 1)
	}
}
