package names

import (
	"slices"
	"strings"
)

// byWords finds the names that have words like those of neighbouring pieces.
func (x *innerIndex) byWords(p *passage) (leads []lead) {
	pooled, _ := x.trails.Get().(*[]trail)
	defer x.trails.Put(pooled)
	trails := *pooled
	var touched []int32
	end := func(i int32) {
		t, o := trails[i], x.outlines[i]
		run, enough := span{int(t.from), int(t.to)}, t.count >= uint16(o.needs)
		if enough || t.rare {
			leads = p.respellings(i, &x.names[i], o, run, leads)
		}
		if enough {
			for form := range x.names[i].forms {
				leads = p.shortenings(i, form, run, leads)
			}
		}
		trails[i] = trail{}
	}
	for at, uses := range x.link(p) {
		at := int32(at)
		for _, u := range uses {
			rare := len(u.names) <= rareUses || usualOf(u.word) < frequentName
			for _, i := range u.names {
				t := &trails[i]
				if t.count == 0 {
					touched, t.from = append(touched, i), at
				} else if at-t.to > widestGap {
					end(i)
					t.from = at
				}
				if t.to <= at || u.joined {
					t.count++
				}
				t.to, t.rare = at+1, t.rare || rare
			}
		}
	}
	for _, i := range touched {
		end(i)
	}
	return leads
}

// likeUse is a word of the list that a piece is like. It is joined if the piece has more of the name's words too.
type likeUse struct {
	usage
	joined bool
}

// link notes in each piece the list's words that it may stand for, and returns those that identify.
func (x *innerIndex) link(p *passage) [][]likeUse {
	uses := make([][]likeUse, len(p.pieces))
	note := func(at int, u usage, joined bool) {
		if c := &p.pieces[at]; !slices.Contains(c.alike, u.word) {
			c.alike = append(c.alike, u.word)
		}
		if u.role < initial {
			uses[at] = append(uses[at], likeUse{u, joined})
		}
	}
	for at, c := range p.pieces {
		var alike []kin
		if usualOf(c.word) < place {
			alike = x.kinOf(c.word)
		} else {
			// A word that is well known is seldom a typing error.
			alike = x.kinUnder(c.word, spelling.key(c.word.sound), meaning.key(c.word.meaning))
		}
		for _, k := range alike {
			if k.cost <= shortSlip.cost && !k.initial {
				note(at, x.vocabulary[k.at], false)
			}
		}
		if at > 0 {
			if v, known := x.byText[token{text: p.letters(span{at - 1, at + 1})}]; known {
				note(at-1, x.vocabulary[v], false)
				note(at, x.vocabulary[v], false)
			}
		}
		for _, i := range x.joinKeys.find(spelling.key(c.word.sound)) {
			for _, w := range x.names[i].words {
				if strings.Contains(c.word.sound, w.sound) && w.role < initial {
					note(at, usage{word: w, names: []int32{i}}, true)
				}
			}
		}
	}
	return uses
}
