package names

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// plainDistance tries every edit.
func plainDistance(a, b string) int {
	if a == "" || b == "" {
		return 2 * (len(a) + len(b))
	}
	halves := min(int(substitution(a[0], b[0]))+plainDistance(a[1:], b[1:]), 2+plainDistance(a[1:], b), 2+plainDistance(a, b[1:]))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		halves = min(halves, 2+plainDistance(a[2:], b[2:]))
	}
	return halves
}

func TestTheShortCutsOfDistanceChangeNoAnswer(t *testing.T) {
	t.Parallel()
	word := rapid.StringMatching(`[aeioubstS057]{1,4}`)
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			a, b := word.Draw(t, "a"), word.Draw(t, "b")
			require.Equal(t, min(plainDistance(a, b), tooFar), distance(a, b))
		}
	})
}
