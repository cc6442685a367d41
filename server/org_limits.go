package server

import (
	"cmp"
	"context"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/limits"
	"github.com/sluice-gateway/sluice/internal/orglimits"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ListLimits lists an org's limits in force, by currency.
func (s *Server) ListLimits(ctx context.Context, req *pb.ListLimitsRequest) (*pb.ListLimitsResponse, error) {
	org := process.Org(req.GetOrg())
	if org == process.Platform {
		return nil, process.Invalid("org", "must be a customer: the platform's limits are in its config")
	}
	held, errHeld := s.world.OrgCurrencies(ctx, org)
	changed, err := orglimits.Currencies(ctx, s.db, org)
	if err := cmp.Or(errHeld, err); err != nil {
		return nil, err
	}
	currencies := slices.Concat(held, changed)
	slices.Sort(currencies)
	res := &pb.ListLimitsResponse{}
	for _, currency := range slices.Compact(currencies) {
		inForce, err := s.world.Limits(ctx, org, currency)
		if err != nil {
			return nil, err
		}
		res.Limits = append(res.Limits, limits.Proto(inForce, currency))
	}
	return res, nil
}
