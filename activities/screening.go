package activities

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/screening"
)

// Screening checks names against the sanctions list.
type Screening struct{ Screener screening.Screener }

// Screen checks one name.
func (s *Screening) Screen(ctx context.Context, name string) (screening.Result, error) {
	return s.Screener.Screen(ctx, name)
}
