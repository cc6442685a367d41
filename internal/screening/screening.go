// Package screening checks names against sanctions lists.
package screening

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Screener checks names and prose against lists. An error means that nothing is known: it is never a clean result.
type Screener interface {
	Screen(ctx context.Context, texts []process.Screenable) (Result, error)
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
	ID   string `json:"id"`
	List string `json:"list"`
	// Name is the listed name or alias that matched.
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Why   string  `json:"why"`
	// BirthDates are those that the list has for the entry.
	BirthDates []string `json:"birthDates,omitempty"`
	// EntryVersion changes when, and only when, what the list says of the entry does.
	EntryVersion string `json:"-"`
}

// OneByOne is a Screener made of a function that screens one text.
type OneByOne func(ctx context.Context, text string) (Result, error)

// Screen implements Screener.
func (screen OneByOne) Screen(ctx context.Context, texts []process.Screenable) (all Result, err error) {
	for i, text := range texts {
		result, err := screen(ctx, text.Text)
		if err != nil {
			return Result{}, err
		}
		all.ListVersion = result.ListVersion
		for _, hit := range result.Hits {
			hit.Text = i
			all.Hits = append(all.Hits, hit)
		}
	}
	return all, nil
}
