package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
)

// deck deals every card before any comes again, so that a short campaign still sees each sort.
type deck[Card cmp.Ordered] struct {
	mu    sync.Mutex
	dice  *rand.Rand
	cards []Card
	dealt int
}

func newDeck[Card cmp.Ordered](dice *rand.Rand, copies map[Card]int) *deck[Card] {
	d := &deck[Card]{dice: dice}
	for _, card := range slices.Sorted(maps.Keys(copies)) {
		d.cards = append(d.cards, slices.Repeat([]Card{card}, copies[card])...)
	}
	return d
}

// deckOf has one card for each key.
func deckOf[Card cmp.Ordered, T any](dice *rand.Rand, sorts map[Card]T) *deck[Card] {
	return &deck[Card]{dice: dice, cards: slices.Sorted(maps.Keys(sorts))}
}

func (d *deck[Card]) draw() Card {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := d.dealt % len(d.cards)
	if next == 0 {
		d.dice.Shuffle(len(d.cards), func(i, j int) { d.cards[i], d.cards[j] = d.cards[j], d.cards[i] })
	}
	d.dealt++
	return d.cards[next]
}

// tally counts things by sort.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(sort string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[sort]++
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	total, rows := 0, ""
	for _, sort := range slices.Sorted(maps.Keys(t.counts)) {
		total += t.counts[sort]
		rows += fmt.Sprintf("\n%7d %s", t.counts[sort], sort)
	}
	return fmt.Sprint(total, rows)
}
