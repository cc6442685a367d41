package rail

import (
	"context"
	"sync"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Bulk is a Rail's Send and LookUp for many transfers. The results are in the order of the questions.
type Bulk interface {
	SendAll(ctx context.Context, transfers []Transfer) []Result
	LookUpAll(ctx context.Context, references []process.Reference) []Result
	// AtOnce is how many a call should have.
	AtOnce() int
}

// Result is the rail's answer on one of many transfers, or why there is none.
type Result struct {
	Answer
	Err error
}

// InBulk returns the rail itself, if it takes many at once. Any other gets a call for each, all at the same time.
func InBulk(r Rail) Bulk {
	if bulk, ok := r.(Bulk); ok {
		return bulk
	}
	return oneByOne{r}
}

type oneByOne struct{ Rail }

func (oneByOne) AtOnce() int { return 32 }

func (o oneByOne) SendAll(ctx context.Context, transfers []Transfer) []Result {
	return together(ctx, transfers, o.Send)
}

func (o oneByOne) LookUpAll(ctx context.Context, references []process.Reference) []Result {
	return together(ctx, references, o.LookUp)
}

func together[Question any](ctx context.Context, questions []Question, ask func(context.Context, Question) (Answer, error)) []Result {
	results := make([]Result, len(questions))
	var calls sync.WaitGroup
	for i, question := range questions {
		calls.Go(func() { results[i].Answer, results[i].Err = ask(ctx, question) })
	}
	calls.Wait()
	return results
}
