package gather

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var errOdd = errors.New("thirteen")

// doubling refuses a round that has 13 in it.
func doubling(_ context.Context, questions []int) (answers []int, _ error) {
	if slices.Contains(questions, 13) {
		return nil, errOdd
	}
	for _, q := range questions {
		answers = append(answers, 2*q)
	}
	return answers, nil
}

func TestEachGetsItsOwnAnswerAndOnlyItsOwnFailure(t *testing.T) {
	t.Parallel()
	const callers = 1000
	var all sync.WaitGroup
	var largest atomic.Int64
	all.Add(callers)
	rounds := Rounds[int, int]{Work: func(ctx context.Context, questions []int) ([]int, error) {
		// The first round lasts until the others have come.
		all.Wait()
		if assert.LessOrEqual(t, len(questions), largestRound); len(questions) > 1 {
			largest.Store(int64(len(questions)))
		}
		return doubling(ctx, questions)
	}}
	var calls sync.WaitGroup
	for q := range callers {
		calls.Go(func() {
			all.Done()
			if answer, err := rounds.Ask(t.Context(), q); q == 13 {
				assert.ErrorIs(t, err, errOdd)
			} else if assert.NoError(t, err) {
				assert.Equal(t, 2*q, answer)
			}
		})
	}
	calls.Wait()
	assert.Greater(t, largest.Load(), int64(1), "some shared a round")
}

func TestARoundThatHangsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	hanging := make(chan struct{})
	rounds := Rounds[int, int]{Work: func(ctx context.Context, questions []int) ([]int, error) {
		if questions[0] == 0 {
			close(hanging)
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return doubling(ctx, questions)
	}}
	go func() { _, _ = rounds.Ask(t.Context(), 0) }()
	<-hanging
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	answer, err := rounds.Ask(ctx, 4)
	require.NoError(t, err)
	assert.Equal(t, 8, answer)
}
