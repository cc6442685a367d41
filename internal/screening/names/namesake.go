package names

// namesake is true when a run lacks some of a person's names, and the text has another name in their place:
// "Ingrid Solveig Dahl" is not Ingrid Solveig Halvorsen. A rare family name is the person's whatever stands beside it.
func (p *passage) namesake(a *alignment, at span) bool {
	listed := a.listed.name
	if listed.kind != Person || listed.family > 0 && a.listed.linked[0] && usualOf(listed.words[0]) == unheardOf {
		return false
	}
	return p.oneMoreName(listed, at.from-1, -1) || p.oneMoreName(listed, at.to, 1)
}

// oneMoreName reads outwards to the next pause. Two more names may be a second person, and other words an address.
func (p *passage) oneMoreName(listed *name, from, step int) bool {
	others := 0
	for i := from; 0 <= i && i < len(p.pieces) && !isPause(p.pieces[max(i, i-step)].gap); i += step {
		c := &p.pieces[i]
		switch use := usualOf(c.word); {
		case use == linkWord:
			return others == 1
		case c.word.role == particle, c.word.meaning == "abdul", listed.wordsLike(c) != 0:
		case !use.nameLike(), others == 1:
			return false
		default:
			others++
		}
	}
	return others == 1
}

// isOneName reports whether nothing parts a text's words.
func (p *passage) isOneName() bool {
	for i := 1; i < len(p.pieces); i++ {
		if isPause(p.pieces[i].gap) || usualOf(p.pieces[i].word) == linkWord {
			return false
		}
	}
	return true
}

// substitutes is true of a name that is no longer than a listed one, and lacks a word of it other than a middle name.
// It has nothing around the listed name, so comparing the two whole has the last word.
func substitutes(asked, listed *name) bool {
	var a alignment
	a.align(asked, listed)
	lacks := false
	for _, w := range a.listed.unlinked {
		lacks = lacks || w.role.identifies()
	}
	hasFamilyName := listed.kind == Person && listed.family > 0 && a.listed.linked[0]
	return lacks && !hasFamilyName && listed.alternatives == nil && identifying(asked.words) <= identifying(listed.words)
}
