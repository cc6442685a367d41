package names

import "slices"

// respellings adds the stretches in and around a run that may have a name's letters in another order.
func (p *passage) respellings(position int32, n *name, o outline, run span, leads []lead) []lead {
	for from := max(0, run.from-widestGap); from < run.to; from++ {
		for to := max(from, run.from) + 1; to <= min(len(p.pieces), from+int(o.tokens)+2); to++ {
			if p.mayRespell(span{from, to}, o) {
				leads = append(leads, lead{position, n, span{from, to}})
			}
		}
	}
	return leads
}

// shortenings adds the stretches of a run that have most of a name's words, and at most one other that identifies.
func (p *passage) shortenings(position int32, n *name, run span, leads []lead) []lead {
	// An initial or a particle of the name may stand just outside the run.
	run = span{max(0, run.from-1), min(len(p.pieces), run.to+1)}
	likes := make([]uint64, 0, 16)
	for i := run.from; i < run.to; i++ {
		likes = append(likes, n.wordsLike(&p.pieces[i]))
	}
	for from := range likes {
		var has uint64
		for i, others := from, 0; likes[from] != 0 && others <= 1 && i < min(len(likes), from+len(n.tokens)+2); i++ {
			has |= likes[i]
			if likes[i] != 0 && n.mostlyIn(has) {
				leads = append(leads, lead{position, n, span{run.from + from, run.from + i + 1}})
			} else if likes[i] == 0 && p.pieces[run.from+i].word.role < initial {
				others++
			}
		}
	}
	return leads
}

// wordsLike has a bit for each of the name's words that a piece may stand for.
func (n *name) wordsLike(c *piece) (like uint64) {
	for i, w := range n.words {
		if slices.Contains(c.alike, w) || w.role == initial && c.letters == w.text {
			like |= 1 << i
		}
	}
	return like
}

// mostlyIn is true of a person's given and family name, or of any other name less a word or two that say little.
func (n *name) mostlyIn(has uint64) bool {
	found, all, lacksProper := 0, n.spelledOut(), false
	for i, w := range n.words {
		if w.role < initial && has&(1<<i) != 0 {
			found++
		} else if w.role == proper {
			lacksProper = true
		}
	}
	family := uint64(1)<<n.family - 1
	switch {
	case found < min(all, 2) || found == 0:
		return false
	case n.kind == Person:
		return found == all || 2*found >= all-1 && (family == 0 || has&family != 0 && has&^family != 0)
	}
	return 4*found >= 3*all || all == 3 && !lacksProper
}
