package names

import (
	"slices"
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
	at       span
}

const (
	// widestGap is how many pieces may stand between two that are like a name's words: "de la", or a word mistyped.
	widestGap = 3
	// mostRespaced is the most pieces that are read as one run of letters.
	mostRespaced = 4
)

func newInnerIndex(x *Index) *innerIndex {
	inner := &innerIndex{Index: x, outlines: make([]outline, len(x.names))}
	inner.trails.New = func() any { return new(make([]trail, len(x.names))) }
	for i := range x.names {
		n := &x.names[i]
		needs := min(n.spelledOut(), 2)
		if n.kind != Person {
			needs = max(needs, n.spelledOut()/2)
		}
		inner.outlines[i] = outline{
			needs: uint8(min(needs, 8)), tokens: uint8(min(len(n.tokens), 64)), letters: uint16(len(n.joined)), odd: oddLetters(n.joined),
		}
	}
	everyday()
	return inner
}

// oddLetters has a bit for each letter that occurs an odd number of times. No order changes it, and a typing error two bits at most.
func oddLetters(text string) (odd uint32) {
	for i := range len(text) {
		odd ^= 1 << (text[i] % 32)
	}
	return odd
}

// byLetters finds the names that a few pieces spell, however they are spaced, with one typing error at most.
func (x *innerIndex) byLetters(p *passage) (leads []lead) {
	for from := range p.pieces {
		for to := from + 1; to <= min(from+mostRespaced, len(p.pieces)); to++ {
			letters := p.letters(span{from, to})
			keys := slices.Concat(endKeys(letters, len(letters)-1), endKeys(letters, len(letters)), endKeys(letters, len(letters)+1))
			for _, i := range x.endKeys.find(keys...) {
				if n := &x.names[i]; p.mayRespell(span{from, to}, x.outlines[i]) && (oneSlip(letters, n.joined) || oneSlip(letters, n.spoken())) {
					leads = append(leads, lead{i, span{from, to}})
				}
			}
		}
	}
	return leads
}
