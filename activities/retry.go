package activities

import (
	"errors"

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
		*err = temporal.NewApplicationErrorWithOptions((*err).Error(), "PartnerBusy", temporal.ApplicationErrorOptions{NextRetryDelay: pause})
	}
}
