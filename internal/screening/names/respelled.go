package names

import (
	"slices"
	"strings"
)

// byReadings finds the names that a few pieces say in another script or romanisation.
func (x *innerIndex) byReadings(p *passage) (leads []lead) {
	for from := range p.pieces {
		for to := from + 1; to <= min(from+mostRespaced, len(p.pieces)) && p.mayBeRead(to-1); to++ {
			for _, i := range x.joinKeys.find(x.nameAt(p, span{from, to}).readings...) {
				leads = append(leads, lead{i, &x.names[i], span{from, to}})
			}
		}
	}
	return leads
}

// mayBeRead is true of a syllable or the piece beside one, which spares most of a text the work of readings.
func (p *passage) mayBeRead(at int) bool {
	return slices.ContainsFunc(p.pieces[max(0, at-1):min(len(p.pieces), at+2)], func(c piece) bool {
		return isSyllable(c.letters) && usualOf(c.word) != linkWord || strings.ContainsFunc(c.written, isHangul)
	})
}

// byLetters finds the names that a few pieces spell, however they are spaced, with one typing error at most.
func (x *innerIndex) byLetters(p *passage) (leads []lead) {
	for from := range p.pieces {
		for to := from + 1; to <= min(from+mostRespaced, len(p.pieces)); to++ {
			letters := p.letters(span{from, to})
			keys := make([]key, 0, 6)
			for length := len(letters) - 1; length <= len(letters)+1; length++ {
				keys = endKeys(keys, letters, length)
			}
			for _, i := range x.endKeys.find(keys...) {
				if n := &x.names[i]; p.mayRespell(span{from, to}, x.outlines[i]) && (oneSlip(letters, n.joined) || oneSlip(letters, n.spoken())) {
					leads = append(leads, lead{i, n, span{from, to}})
				}
			}
		}
	}
	return leads
}
