// Package screening checks names against sanctions lists.
package screening

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Screener checks names and prose against lists. An error means that nothing is known: it is never a clean result.
type Screener interface {
	// Screen with no texts costs next to nothing, and gives the present ListVersion.
	Screen(ctx context.Context, texts []process.Screenable) (Result, error)
}

// AtOnce is how many payees suit one call of a screener. A call that fails is made again whole, so a partner gets
// only what fits one request: a payee has up to three texts.
func AtOnce(s Screener) int {
	if _, local := s.(*List); local {
		return 2000
	}
	return maxTexts / 3
}

// Result is what the lists say of some texts.
type Result struct {
	// ListVersion identifies the lists as they stood, and is never empty.
	ListVersion string
	// Hits has one for each text and entry, in the order of the texts and then the best first.
	Hits []Hit
}

// Hit is a list entry that a text resembles.
type Hit struct {
	// Text is the index of the text.
	Text int `json:"-"`
	// ID is the entry's id on its list.
	ID string `json:"id"`
	// Name is the listed name or alias that matched.
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Why   string  `json:"why"`
	// List is the list that has the entry.
	List string `json:"list"`
	// BirthDates are those that the list has for the entry.
	BirthDates []string `json:"birthDates,omitempty"`
	// EntryVersion changes when, and only when, what the list says of the entry does.
	EntryVersion string `json:"-"`
}
