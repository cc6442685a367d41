package search

import (
	"cmp"
	"slices"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Newest keeps the newest hits within some bounds, each once.
type Newest struct {
	// From rises once there are enough hits. An empty bound is none.
	From, Before process.Position
	Limit        int
	Hits         []Hit
}

// Wants reports whether a hit between two positions could still be kept.
func (n *Newest) Wants(newest, oldest process.Position) bool {
	return newest >= n.From && (n.Before == "" || oldest < n.Before)
}

// Add offers hits in any order.
func (n *Newest) Add(hits ...Hit) {
	for _, hit := range hits {
		i, known := slices.BinarySearchFunc(n.Hits, hit, func(a, b Hit) int { return cmp.Compare(b.Position, a.Position) })
		if known || !n.Wants(hit.Position, hit.Position) {
			continue
		}
		if n.Hits = slices.Insert(n.Hits, i, hit); len(n.Hits) >= n.Limit {
			n.Hits = n.Hits[:n.Limit]
			n.From = n.Hits[n.Limit-1].Position
		}
	}
}
