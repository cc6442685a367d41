package names

import "slices"

// Threshold is the lowest score that is a match.
const Threshold = 0.8

// What a word costs when it has no counterpart. Those from costOtherName on are multiplied by its weight.
const (
	costMinor     = 0.015
	costLegalForm = 0.04
	costFiller    = 0.08
	costNumber    = 0.11
	costOtherName = 0.09
	costMainName  = 0.16
	costQualifier = 0.14
	costOtherWord = 0.55
)

const (
	// costConflict is for names that cannot be read as one being a fuller form of the other.
	costConflict = 0.3
	// costNotCompany is for a legal form, where the list has a person or a craft.
	costNotCompany = 0.07
	// usualEvidence is the weight of a given name and a family name. Differences count for more below it.
	usualEvidence = 1.7
	// distinctiveEvidence is the weight from which a company is still recognised with a word added, as a branch is.
	distinctiveEvidence = 1.35
)

// score judges the words as they are aligned.
func (a *alignment) score() float64 {
	var cost, evidence float64
	shared := 0
	for _, l := range a.links {
		asked, listed := a.asked.in(l.asked), a.listed.in(l.listed)
		cost += l.cost
		evidence += min(weigh(asked), weigh(listed))
		if l.likeness != initialOf && l.likeness != otherNumber {
			shared += max(identifying(asked), identifying(listed))
		}
	}
	if shared == 0 {
		return 0
	}
	if a.titledSurname(&a.asked, &a.listed) || a.titledSurname(&a.listed, &a.asked) {
		return Threshold
	}
	distinctive := shared >= 3 || shared == 2 && evidence >= distinctiveEvidence
	askedCost, askedOver := a.leftOver(&a.asked, distinctive)
	listedCost, listedOver := a.leftOver(&a.listed, distinctive)
	cost += askedCost + listedCost
	if a.listed.kind != Unstated && a.asked.has(legalForm) && !a.listed.has(legalForm) {
		cost += costNotCompany
	}
	cost *= min(max(usualEvidence/evidence, 0.85), 1.8)
	if askedOver && listedOver || a.lacksHalf(shared, askedOver || listedOver) {
		cost += costConflict
	}
	return 1 - cost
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
	return short.words[1].sound == surname.sound && surname.weight >= 0.9
}

// lacksHalf is true when only one name of a person matched, or only family names, or only given names.
func (a *alignment) lacksHalf(shared int, wordsOver bool) bool {
	if !wordsOver || !a.personal() {
		return false
	}
	if family := a.listed.family; a.listed.kind == Person && family > 0 && family < len(a.listed.words) {
		if a.listed.free(span{0, family}) || a.listed.free(span{family, len(a.listed.words)}) {
			return true
		}
	}
	return shared < 2 && !slices.ContainsFunc(a.links, func(l link) bool { return l.likeness == initialOf })
}

// personal is whether to read both names as a person's, from which words are often dropped.
func (a *alignment) personal() bool {
	if a.listed.kind == Unstated {
		return !a.asked.has(legalForm, filler, trade) && !a.listed.has(legalForm, filler, trade)
	}
	return a.listed.kind == Person
}

// leftOver prices a side's words that have no counterpart, and says whether one of them identifies.
func (a *alignment) leftOver(s *side, distinctive bool) (cost float64, identifies bool) {
	personal, dearest := a.personal(), 0.0
	for i, w := range s.unlinked {
		identifies = identifies || w.role.identifies() && w.role != number
		price := s.priceOf(i, personal, distinctive)
		cost, dearest = cost+price, max(dearest, price)
	}
	if personal {
		// Whoever shortens a long name drops several words at once, so the further ones cost half.
		cost = (cost + dearest) / 2
	}
	return cost, identifies
}

// priceOf is what it costs that a word has no counterpart.
func (n *name) priceOf(i int, personal, distinctive bool) float64 {
	switch w := n.words[i]; {
	case w.role == particle, w.role == title:
		return costMinor
	case w.role == legalForm:
		return costLegalForm
	case w.role == filler:
		return costFiller
	case w.role == number, w.role == initial && !personal:
		return costNumber
	case personal && (w.role == trade || n.isMainName(i)):
		return costMainName * max(w.weight, roleWeights[commonName])
	case personal:
		return costOtherName * w.weight
	case distinctive:
		return costQualifier * max(w.weight, roleWeights[commonName])
	default:
		return costOtherWord * w.weight
	}
}

// isMainName is true of the words that people seldom drop: the first given name and the family name.
func (n *name) isMainName(i int) bool {
	if n.family > 0 {
		return i == 0 || i == n.family
	}
	return i == 0 || i == len(n.words)-1
}

func weigh(words []*word) (sum float64) {
	for _, w := range words {
		sum += w.weight
	}
	return sum
}

func identifying(words []*word) (count int) {
	for _, w := range words {
		if w.role.identifies() {
			count++
		}
	}
	return count
}
