// Package screening checks names against sanctions lists.
package screening

import "context"

// Screener checks one name. An error means that nothing is known: it is never a clean result.
type Screener interface {
	Screen(ctx context.Context, name string) (Result, error)
}

// Result is what a list says of a name.
type Result struct {
	// ListVersion identifies the list as it stood.
	ListVersion string
	// Hits has the best first, and one for each entry.
	Hits []Hit
}

// Hit is a list entry that the name resembles.
type Hit struct {
	// ID is the entry's id on its list.
	ID string `json:"id"`
	// Name is the listed name or alias that matched.
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Why   string  `json:"why"`
}
