package names

import (
	"slices"
	"strings"
	"unicode"
)

// edge is what stands beside a run of words.
type edge uint8

const (
	// street makes the words the name of one.
	street edge = iota
	// otherName may be the rest of another party's name.
	otherName
	otherWord
	// pause is a mark, a word such as "to", or an end of the text.
	pause
	// cue says that a party is named here.
	cue
)

var edgeEvidence = [...]float64{street: -0.6, otherName: -0.2, otherWord: 0, pause: 0.12, cue: 0.65}

var (
	partyCues = strings.Fields("co fbo ta dba aka fka obo ffc fao careof tradingas behalfof benefitof favourof favorof businessas knownas")
	craftCues = strings.Fields("mv mt vessel ship tanker aircraft")
	// These stand before a street's name, and those after it.
	streetHeads = strings.Fields("calle avenida av carrera paseo plaza rua rue piazza corso viale jalan ulica ul")
	streetTails = strings.Fields("street road rd lane drive way square caddesi strasse")
	// These are tails only where no name follows them.
	streetEnds = strings.Fields("avenue ave av boulevard blvd st")
)

func (p *passage) edgeBefore(at span, kind Kind) edge {
	switch from := at.from; {
	case from == 0:
		return pause
	case p.isCue(span{from - 1, from}, kind), p.isCue(span{from - 2, from}, kind):
		return cue
	case p.follows(from, streetHeads):
		return street
	}
	return p.edgeAt(at.from-1, at)
}

func (p *passage) edgeAfter(at span, kind Kind) edge {
	switch to := at.to; {
	case to == len(p.pieces):
		return pause
	case p.isCue(span{to, to + 1}, Unstated), p.isCue(span{to, to + 2}, Unstated):
		return cue
	case p.endsStreet(to):
		return street
	case p.pieces[to].word.role == legalForm && kind == Unstated:
		return pause
	}
	return p.edgeAt(at.to, at)
}

func (p *passage) endsStreet(at int) bool {
	c, last := p.pieces[at], at+1 == len(p.pieces) || isPause(p.pieces[at+1].gap)
	return !isPause(c.gap) && (slices.Contains(streetTails, c.letters) || last && slices.Contains(streetEnds, c.letters))
}

func (p *passage) follows(at int, words []string) bool {
	return at > 0 && slices.Contains(words, p.pieces[at-1].letters) && !isPause(p.pieces[at].gap)
}

func (p *passage) isCue(at span, kind Kind) bool {
	if at.from < 0 || at.to > len(p.pieces) {
		return false
	}
	// In one piece, "co" is a company and "ta" a syllable.
	letters := p.letters(at)
	return slices.Contains(partyCues, letters) && (len(letters) > 2 || at.to-at.from == 2) || kind == Craft && slices.Contains(craftCues, letters)
}

// edgeAt judges a piece just outside a run.
func (p *passage) edgeAt(outside int, at span) edge {
	inside := min(max(outside, at.from), at.to-1)
	out, in := p.pieces[outside], p.pieces[inside]
	switch use := usualOf(out.word); {
	case isPause(p.pieces[max(outside, inside)].gap), use == linkWord, out.word.role == title, out.word.role == legalForm && outside < inside:
		return pause
	case p.mixedCase && isLower(out.written) && !isLower(in.written) && out.word.role != particle:
		return pause
	case p.pieces[max(outside, inside)].gap == "" && at.to-at.from > 2:
		// Chinese has no spaces, so a name touches the words around it.
		return otherWord
	case use.nameLike():
		return otherName
	}
	return otherWord
}

func isPause(gap string) bool {
	return strings.ContainsAny(gap, ",;:/|()[]\"+،，、") || strings.Contains(gap, " -")
}

func isLower(text string) bool { return strings.ToUpper(text) != text && strings.ToLower(text) == text }

// capitals reads what the writer set off as a name, or did not.
func (p *passage) capitals(at span, whole bool) float64 {
	switch text := p.quote(at); {
	case !p.mixedCase:
		return 0
	case isLower(text):
		return -forCapitals
	case whole && len(text) > 3 && strings.ContainsFunc(text, unicode.IsUpper) && !strings.ContainsFunc(text, unicode.IsLower):
		return forCapitals
	}
	return 0
}

// divided is true when a run looks like the end of one name and the beginning of the next.
func (p *passage) divided(at span, listed *name) bool {
	for i := at.from + 1; i < at.to; i++ {
		c := &p.pieces[i]
		if usualOf(c.word) == linkWord && len(c.letters) > 1 && listed.wordsLike(c) == 0 && !strings.Contains(listed.joined, c.letters) {
			return true
		}
		// "MADURO, Nicolas" has its comma where the list has.
		inOrder := strings.HasPrefix(listed.joined, p.letters(span{at.from, i})) || strings.HasSuffix(listed.joined, p.letters(span{i, at.to}))
		if isPause(c.gap) && (!inOrder || listed.kind == Person && !strings.Contains(c.gap, ",")) {
			return true
		}
	}
	return false
}
