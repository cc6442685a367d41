package names

import "slices"

const (
	// These are in letters. A listed brand needs more, as any company may put a word of business after a plain word.
	shortestBrand       = 5
	shortestListedBrand = 7
	// rareWeight is the weight from which a word alone can say who is meant.
	rareWeight = 0.9
	// brandWeight is lower, as a group is listed with its subsidiaries.
	brandWeight = 0.7
	// costAncestors is for all the ancestors that only one of two names goes on to give.
	costAncestors = 0.04
)

// brandAlone is true when short is one distinctive word, and full adds only words of business to it.
// After a brand that is screened quite alone, the listed company may have one word of any sort too.
func (a *alignment) brandAlone(short, full *side, letters int) bool {
	if a.listed.kind != Unstated || identifying(short.words) != 1 {
		return false
	}
	spare := short == &a.asked && len(short.words) == 1 && len(short.joined) > letters && full.isBusiness()
	for i, w := range full.unlinked {
		if !w.role.identifies() || w.role == trade {
			continue
		}
		if !spare || full.free(span{0, i}) {
			return false
		}
		spare = false
	}
	return slices.ContainsFunc(a.links, func(l link) bool {
		w := a.listed.words[l.listed.from]
		return l.cost <= spaced.cost && w.role == proper && len(w.text) >= letters && w.weight >= brandWeight
	})
}

// titledSurname is true when short is a title and a rare word, and that word is the family name of full.
func (a *alignment) titledSurname(short, full *side) bool {
	if len(short.words) != 2 || short.words[0].role != title || identifying(full.words) < 2 || !a.personal() {
		return false
	}
	surname := full.words[len(full.words)-1]
	if full.family > 0 {
		surname = full.words[0]
	}
	return short.words[1].sound == surname.sound && surname.weight >= rareWeight
}

func (w *word) meansChildOf() bool { return w.role == particle && w.meaning == "bin" }

// isAncestor is true of bin, and the name after it, from the second link of a chain on.
func (n *name) isAncestor(i int) bool {
	for i > 0 && !n.words[i].meansChildOf() && (n.words[i-1].role == particle || n.words[i-1].meaning == "abdul") {
		i--
	}
	return n.words[i].meansChildOf() && slices.ContainsFunc(n.words[:i], (*word).meansChildOf)
}

// endsLinked is true of a long chain whose first name and last name have counterparts.
func (s *side) endsLinked() bool { return s.linked[0] && s.linked[len(s.words)-1] && s.hasAncestors() }

// fatherLinked is true when the name after the first bin has a counterpart.
func (s *side) fatherLinked() bool {
	i := slices.IndexFunc(s.words, (*word).meansChildOf)
	return i >= 0 && i+1 < len(s.words) && s.linked[i+1]
}

// likenInitials finds how many of the first words have the letters of short as their initials, as in JK Rowling.
func likenInitials(short *word, words []*word) (count int) {
	count = len(short.text)
	if count < 2 || count > 4 || count > len(words) || short.text[0] != words[0].text[0] || short.vowelless || short.role != proper && short.role != legalForm {
		return 0
	}
	for i, w := range words[:count] {
		if w.role > initial || w.role == number || w.text[0] != short.text[i] {
			return 0
		}
	}
	return count
}

// hasAncestors is true of a chain of two links or more.
func (n *name) hasAncestors() bool {
	for i := range n.words {
		if n.isAncestor(i) {
			return true
		}
	}
	return false
}
