package compliance

import (
	"context"
	"maps"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// AddClearances gives each status those that were given or used in it. A record cannot hold them: they end after it does.
func AddClearances(ctx context.Context, q store.Querier, statuses ...*pb.Status) error {
	covers := map[string]map[cover]bool{}
	for _, s := range statuses {
		for _, hit := range process.Hits(s) {
			if covers[s.GetOrg()] == nil {
				covers[s.GetOrg()] = map[cover]bool{}
			}
			covers[s.GetOrg()][coverOf(hit)] = true
		}
	}
	for org, wanted := range covers {
		all, err := store.AllOf(ctx, q, setOf(slices.Collect(maps.Keys(wanted))), scanClearance, selectCovering+` ORDER BY id`, org)
		if err != nil {
			return err
		}
		for _, s := range statuses {
			hits := process.Hits(s)
			for _, c := range all {
				used := func(hit *pb.Hit) bool { return hit.GetCleared().GetId() == c.GetId() }
				if c.GetReference() == s.GetReference() || slices.ContainsFunc(hits, used) {
					s.Clearances = append(s.Clearances, c)
				}
			}
		}
	}
	return nil
}
