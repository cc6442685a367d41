// Package gather lets calls that come at the same time share one piece of work, such as a transaction and its commit.
package gather

import (
	"context"
	"sync"
	"time"
)

const (
	largestRound = 250
	// patience keeps a round that hangs from holding up those behind it.
	patience = 50 * time.Millisecond
)

// Rounds does its Work for all who came during the last round. A call that comes alone waits for nobody.
type Rounds[Question, Answer any] struct {
	// Work answers in the order of the questions. It must be safe to repeat: if it fails, each is asked again alone.
	Work func(context.Context, []Question) ([]Answer, error)

	mu sync.Mutex
	// last is the newest round.
	last *round[Question, Answer]
}

type round[Question, Answer any] struct {
	questions []Question
	begun     bool
	answers   []Answer
	err       error
	done      chan struct{}
}

// Ask returns once the work is done for a question, or has failed for it.
func (r *Rounds[Question, Answer]) Ask(ctx context.Context, q Question) (none Answer, _ error) {
	own, ahead, place := r.join(q)
	if place == 0 {
		r.lead(ctx, own, ahead)
	}
	select {
	case <-own.done:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	answers, err := own.answers, own.err
	if len(own.questions) > 1 && (err != nil || answers == nil) {
		place = 0
		answers, err = r.Work(ctx, []Question{q})
	}
	if err != nil {
		return none, err
	}
	return answers[place], nil
}

func (r *Rounds[Question, Answer]) join(q Question) (own, ahead *round[Question, Answer], place int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ahead = r.last; ahead == nil || ahead.begun || len(ahead.questions) == largestRound {
		r.last = &round[Question, Answer]{done: make(chan struct{})}
	}
	r.last.questions = append(r.last.questions, q)
	return r.last, ahead, len(r.last.questions) - 1
}

func (r *Rounds[Question, Answer]) lead(ctx context.Context, own, ahead *round[Question, Answer]) {
	defer close(own.done)
	if ahead != nil {
		select {
		case <-ahead.done:
		case <-time.After(patience):
		}
	}
	r.mu.Lock()
	own.begun = true
	r.mu.Unlock()
	own.answers, own.err = r.Work(ctx, own.questions)
}
