package names

import (
	"sync"
)

// innerIndex finds the stretches of a text that are worth comparing with a listed name.
type innerIndex struct {
	*Index
	// outlines has one for each name.
	outlines []outline
	// trails holds a zeroed trail for each name, to spare every text the allocation.
	trails sync.Pool
}

// outline is enough of a name to pass over most texts without reading it.
type outline struct {
	// needs is how many pieces of a text must be like its words.
	needs   uint8
	tokens  uint8
	letters uint16
	odd     uint32
}

// trail is the latest run of pieces that are like a name's words.
type trail struct {
	from, to int32
	count    uint16
	// rare is set when one of the words is enough to look closer: the next may be mistyped beyond recognition.
	rare bool
}

// lead is a stretch of a text that may be a listed name.
type lead struct {
	position int32
	// form is the name at that position, or one of its alternatives.
	form *name
	at   span
}

const (
	// widestGap is how many pieces may stand between two that are like a name's words: "de la", or a word mistyped.
	widestGap = 3
	// mostRespaced is the most pieces that are read as one run of letters.
	mostRespaced = 4
	mostNeeded   = 8
)

func newInnerIndex(x *Index) *innerIndex {
	inner := &innerIndex{Index: x, outlines: make([]outline, len(x.names))}
	inner.trails.New = func() any { return new(make([]trail, len(x.names))) }
	for i := range x.names {
		n, needs := &x.names[i], mostNeeded
		for form := range n.forms {
			needs = min(needs, form.needs())
		}
		inner.outlines[i] = outlineOf(n)
		inner.outlines[i].needs = uint8(needs)
	}
	return inner
}

func outlineOf(n *name) outline {
	return outline{tokens: uint8(min(len(n.tokens), 64)), letters: uint16(len(n.joined)), odd: n.odd}
}

// forms yields a name and its alternatives.
func (n *name) forms(yield func(*name) bool) {
	for i, more := 0, yield(n); more && i < len(n.alternatives); i++ {
		more = yield(&n.alternatives[i])
	}
}

// needs is two of a person's names, and half of the words of a longer name of any other sort.
func (n *name) needs() int {
	if n.kind == Person {
		return min(n.spelledOut(), 2)
	}
	return max(min(n.spelledOut(), 2), n.spelledOut()/2)
}

// oddLetters has a bit for each letter that occurs an odd number of times. No order changes it, and a typing error two bits at most.
func oddLetters(text string) (odd uint32) {
	for i := range len(text) {
		odd ^= 1 << (text[i] % 32)
	}
	return odd
}
