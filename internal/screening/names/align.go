package names

import (
	"cmp"
	"slices"
)

// span is a run of a name's words.
type span struct{ from, to int }

// link pairs words of the screened name with words of the listed one.
type link struct {
	likeness
	asked, listed span
}

// alignment says which words of two names stand for each other. Its slices are reused from pair to pair.
type alignment struct {
	asked, listed side
	links         []link
}

type side struct {
	*name
	linked []bool
}

func (s *side) reset(n *name) {
	s.name, s.linked = n, append(s.linked[:0], make([]bool, len(n.words))...)
}

func (s *side) in(at span) []*word { return s.words[at.from:at.to] }
func (s *side) free(at span) bool  { return !slices.Contains(s.linked[at.from:at.to], true) }

func (s *side) take(at span) {
	for i := at.from; i < at.to; i++ {
		s.linked[i] = true
	}
}

// unlinked yields the words that have no counterpart.
func (s *side) unlinked(yield func(int, *word) bool) {
	for i, w := range s.words {
		if !s.linked[i] && !yield(i, w) {
			return
		}
	}
}

// align links the likest words first, in any order, and each word once.
func (a *alignment) align(asked, listed *name) {
	a.asked.reset(asked)
	a.listed.reset(listed)
	a.links = a.links[:0]
	for i, x := range asked.words {
		for j, y := range listed.words {
			if l := liken(x, y); l.found() {
				a.links = append(a.links, link{l, span{i, i + 1}, span{j, j + 1}})
			}
			if l, count := likenRun(x, listed.words[j:]); l.found() {
				a.links = append(a.links, link{l, span{i, i + 1}, span{j, j + count}})
			}
			if l, count := likenRun(y, asked.words[i:]); l.found() {
				a.links = append(a.links, link{l, span{i, i + count}, span{j, j + 1}})
			}
			if count := likenInitials(x, listed.words[j:]); count > 0 {
				a.links = append(a.links, link{initialOf, span{i, i + 1}, span{j, j + count}})
			}
			if count := likenInitials(y, asked.words[i:]); count > 0 {
				a.links = append(a.links, link{initialOf, span{i, i + count}, span{j, j + 1}})
			}
		}
	}
	slices.SortStableFunc(a.links, func(x, y link) int { return cmp.Compare(a.rank(x), a.rank(y)) })
	kept := a.links[:0]
	for _, l := range a.links {
		if a.asked.free(l.asked) && a.listed.free(l.listed) {
			a.asked.take(l.asked)
			a.listed.take(l.listed)
			kept = append(kept, l)
		}
	}
	a.links = kept
}

// rank lets a particle be part of a longer word, as in Nur al-Din, before it is paired with another particle.
func (a *alignment) rank(l link) float64 {
	if identifying(a.asked.in(l.asked)) == 0 && a.listed.words[l.listed.from].role == particle {
		return l.cost + inflected.cost
	}
	return l.cost
}

// likenRunAcrossScripts is likenRun where one side has no short vowels, so that lengths say little.
func likenRunAcrossScripts(whole *word, words []*word) (_ likeness, count int) {
	text := words[0].text
	for count = 2; count <= min(3, len(words)) && len(whole.text) >= 5 && len(text) <= 2*len(whole.text); count++ {
		text += words[count-1].text
		if words[count-1].inAbjad() == whole.inAbjad() {
			break
		}
		if whole.inAbjad() && vocalises(text, whole.text) || !whole.inAbjad() && vocalises(whole.text, text) {
			return vocalised, count
		}
	}
	return likeness{}, 0
}

// likenRun finds how many of the first words, joined, make up whole.
func likenRun(whole *word, words []*word) (best likeness, count int) {
	if len(words) > 1 && whole.inAbjad() != words[0].inAbjad() {
		return likenRunAcrossScripts(whole, words)
	}
	if whole.firstSound != words[0].firstSound && whole.first != words[0].first {
		return best, 0
	}
	length, letters := len(words[0].text), words[0].letters
	for n := 2; n <= len(words) && length < len(whole.text)+2; n++ {
		length, letters = length+len(words[n-1].text), letters|words[n-1].letters
		if length < len(whole.text)-2 || farApart(letters, whole.letters) {
			continue
		}
		if l := likenJoined(whole, words[:n]); l.found() && (!best.found() || l.cost < best.cost) {
			best, count = l, n
		}
	}
	return best, count
}
