package names

import (
	"slices"
)

// A long text has many runs of words, and some are like a listed name by chance. So a run must score as a name does,
// and also have enoughEvidence: from the rarity of its words, and from what stands on each side of it.
const (
	enoughEvidence = 1.0
	// forWholeName is for a name of several words, when none is missing.
	forWholeName = 0.4
	// againstGeneric is for a name made only of words such as "industrial" and "solutions".
	againstGeneric = 0.1
	// forCapitals is for capitals where the rest of the text has none, and against the lack of them.
	forCapitals = 0.2
	// perDifference multiplies what the comparison took from the score.
	perDifference = 2.0
	// againstRealWords is for a typing error that gives only well-known words.
	againstRealWords = 0.35
	// againstDivided is for a comma or an "and" where the listed name has none.
	againstDivided = 0.45
	// mostForNamesake bounds a lone word that people are called too, as ships often are.
	mostForNamesake = 0.9
	longestNamesake = 9
)

// evidence weighs a run of words that scored as a listed name.
func (p *passage) evidence(a *alignment, at span, score float64) float64 {
	asked, listed := a.asked.name, a.listed.name
	sum, whole := a.nameEvidence(score)
	if !whole && p.namesake(a, at) {
		return 0
	}
	before, after := p.edgeBefore(at, listed.kind), p.edgeAfter(at, listed.kind)
	weaker := min(before, after)
	if weaker < pause && !p.follows(at.from, craftCues) || !whole && allAsUsual(asked, commonest) {
		// In "t/a Horizon Travel" the cue is for a longer name, and in "c/o Luis Lopez" it does not say for which Luis.
		before, after = min(before, pause), min(after, pause)
	}
	sum += edgeEvidence[before] + edgeEvidence[after] + p.capitals(at, whole)
	if weaker == otherName && (!whole || listed.kind == Person && allAsUsual(asked, frequentName)) {
		sum += edgeEvidence[otherName]
	}
	difference := 1 - score
	if !whole && listed.kind == Person && weaker >= otherWord {
		// People drop their other names, and those have added nothing to the sum.
		difference = 0
		for _, l := range a.links {
			difference += l.cost
		}
	}
	if p.divided(at, listed) {
		sum, difference = sum-againstDivided, 2*difference
	}
	return sum - perDifference*difference
}

// nameEvidence is what the words say by themselves, and whether they are the whole listed name.
func (a *alignment) nameEvidence(score float64) (sum float64, whole bool) {
	asked, listed := a.asked.name, a.listed.name
	sum, whole = a.wordEvidence()
	spelled := spells(asked, listed)
	switch {
	case spelled:
		sum, whole = letterEvidence(asked, listed, score), true
	case readAlike(asked, listed):
		sum, whole = min(rarityOf(asked.words), rarityOf(listed.words)), true
	}
	lone := identifying(listed.words) <= 1 || identifying(asked.words) <= 1
	switch {
	case lone && listed.kind != Unstated && len(listed.joined) <= longestNamesake:
		sum = min(sum, mostForNamesake)
	case whole && !lone, spelled && len(listed.words) > 1:
		sum += forWholeName
	}
	if len(asked.words) > 1 && allAsUsual(asked, frequentWord) {
		sum -= againstGeneric
	}
	return sum, whole
}

func allAsUsual(n *name, as usual) bool {
	return !slices.ContainsFunc(n.words, func(w *word) bool { return usualOf(w) < as })
}

// spells is true when two names have the same letters, but for order, spacing and one typing error.
func spells(asked, listed *name) bool {
	score, _ := compareWhole(asked, listed)
	return score >= Threshold && max(len(asked.joined)-len(listed.joined), len(listed.joined)-len(asked.joined)) <= 1
}

// letterEvidence is the rarity of a listed name that the text spells.
func letterEvidence(asked, listed *name, score float64) float64 {
	unheard := func(w *word) bool { return usualOf(w) == unheardOf || w.role == initial }
	if score == 1 || slices.ContainsFunc(asked.words, unheard) {
		return rarityOf(listed.words)
	}
	sum := min(rarityOf(asked.words), rarityOf(listed.words))
	if len(asked.joined) != len(listed.joined) || asked.odd != listed.odd {
		sum -= againstRealWords
	}
	return sum
}

// wordEvidence adds up the rarity of the words that both names have, and says whether those are all that identify.
func (a *alignment) wordEvidence() (sum float64, whole bool) {
	for _, l := range a.links {
		asked := a.asked.in(l.asked)
		shared := min(rarityOf(asked), rarityOf(a.listed.in(l.listed)))
		if usualOf(asked[0]) != unheardOf || asked[0].vowelless {
			// It may be rightly written, and another word.
			shared *= 1 - 2*perDifference*l.cost
		}
		sum += shared
	}
	whole = true
	for _, s := range []*side{&a.asked, &a.listed} {
		for _, w := range s.unlinked {
			whole = whole && !w.role.identifies()
			if w.role.identifies() && (s == &a.asked || a.listed.kind != Person) {
				// The rarer the word that is missing, the more surely it is what tells this party from others.
				sum -= rarity(w) * (1 + rarity(w))
			}
		}
	}
	return sum, whole
}

func rarityOf(words []*word) (sum float64) {
	for _, w := range words {
		sum += rarity(w)
	}
	return sum
}
