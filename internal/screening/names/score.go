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
	// costRomanisation is the most that other spellings cost together: another system changes every word.
	costRomanisation = 0.07
	// costUnanchored is for names that have no word in common, only words that are somewhat alike.
	costUnanchored = 0.05
	// usualEvidence is the weight of a given name and a family name. Differences count for more below it.
	usualEvidence = 1.7
	// distinctiveEvidence is the weight from which a company is still recognised with a word added, as a branch is.
	distinctiveEvidence = 1.35
)

// score judges the words as they are aligned.
func (a *alignment) score() float64 {
	cost, evidence, shared := a.weighLinks()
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
	if a.asked.words[0].inAbjad() && a.listed.has(legalForm) && !a.asked.isBusiness() && shared < 3 {
		cost += costNotCompany
	}
	cost *= min(max(usualEvidence/evidence, 0.85), 1.8)
	if askedOver && listedOver || a.lacksHalf(shared, askedOver || listedOver) {
		cost += costConflict
	}
	if a.brandAlone(&a.asked, &a.listed, shortestBrand) || a.brandAlone(&a.listed, &a.asked, shortestListedBrand) {
		return max(Threshold, 1-cost)
	}
	return 1 - cost
}

// weighLinks sums what the links cost and what they say, and counts the words that the names share.
func (a *alignment) weighLinks() (cost, evidence float64, shared int) {
	var spelling float64
	faithful, guessed := 0, 0
	for _, l := range a.links {
		asked, listed := a.asked.in(l.asked), a.listed.in(l.listed)
		evidence += min(weigh(asked), weigh(listed))
		count := max(identifying(asked), identifying(listed))
		if asked[0].meaning == "abdul" || listed[0].meaning == "abdul" {
			count-- // Abd al-Rahman is one name, in however many words
		}
		if l.likeness != initialOf && l.likeness != otherNumber && l.likeness != mistypedForm {
			shared += count
		}
		if l.faithful() {
			spelling, faithful = spelling+l.cost, faithful+min(count, 1)
		} else {
			cost += l.cost
		}
		if l.likeness == nearLetters {
			guessed++
		}
	}
	switch {
	case faithful < 2*guessed:
		cost += costConflict
	case faithful == 0 && len(a.links) > 1 && cost > 2*fewLetters.cost:
		cost += costUnanchored
	}
	return cost + min(spelling, costRomanisation), evidence, shared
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
		return !a.asked.isBusiness() && !a.listed.isBusiness()
	}
	return a.listed.kind == Person
}

func (n *name) isBusiness() bool {
	return n.has(legalForm, filler, trade) || n.endsInForm(len(n.words)-1)
}

// leftOver prices a side's words that have no counterpart, and says whether one of them identifies.
func (a *alignment) leftOver(s *side, distinctive bool) (cost float64, identifies bool) {
	personal, dearest := a.personal(), 0.0
	father, ends, ancestors := personal && s.fatherLinked(), personal && s.endsLinked(), 0.0
	for i, w := range s.unlinked {
		if (father || ends) && (w.meansChildOf() || s.isAncestor(i)) || ends && s.words[i-1].meansChildOf() {
			// Another ancestor in the same place is another person, but a longer chain is not.
			ancestors = costAncestors
			identifies = identifies || w.role.identifies() && (!father || a.asked.hasAncestors() && a.listed.hasAncestors())
			continue
		}
		identifies = identifies || w.role.identifies() && w.role != number && (personal || !s.endsInForm(i))
		price := s.priceOf(i, personal, distinctive)
		cost, dearest = cost+price, max(dearest, price)
	}
	if personal {
		// Whoever shortens a long name drops several words at once, so the further ones cost half.
		cost = (cost + dearest) / 2
	}
	return cost + ancestors, identifies
}

// priceOf is what it costs that a word has no counterpart.
func (n *name) priceOf(i int, personal, distinctive bool) float64 {
	switch w := n.words[i]; {
	case w.role == particle && i == 1 && len(n.words) == 2:
		return costMainName // Das and Le are family names too
	case w.role == particle, w.role == title:
		return costMinor
	case w.role == legalForm, !personal && n.endsInForm(i):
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
