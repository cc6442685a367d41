package names

import (
	"math/bits"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// piece is what a text has between two spaces or marks.
type piece struct {
	// written is as the text has it, and gap is what stands before it.
	written, gap string
	// letters is all of it in Latin, and word is that without an article.
	letters string
	word    *word
	// alike are the list's words that it may stand for.
	alike []*word
}

// passage is a text that may have names in it.
type passage struct {
	pieces []piece
	// joined is every piece's letters. Those of piece i begin at offsets[i].
	joined  string
	offsets []int
	// odd has the oddLetters of all that is before each offset.
	odd []uint32
	// mixedCase is set when capitals mean something.
	mixedCase bool
	words     map[token]*word
	names     map[span]*name
}

func (x *innerIndex) read(text string) *passage {
	text = norm.NFKC.String(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return '|'
		}
		return visible(r)
	}, text))
	pieces := x.closeUp(cut(text))
	p := &passage{
		pieces: pieces[:0], offsets: make([]int, 1, len(pieces)+1), odd: make([]uint32, 1, len(pieces)+1),
		words: map[token]*word{}, names: map[span]*name{},
	}
	p.mixedCase = strings.ContainsFunc(text, unicode.IsLower) && strings.ContainsFunc(text, unicode.IsUpper)
	hasLatin := strings.ContainsFunc(text, isLatin)
	var joined strings.Builder
	for _, c := range pieces {
		if hasLatin {
			c.written = unmask(c.written)
		}
		tokens := tokenize(c.written)
		if len(tokens) == 0 {
			continue
		}
		for _, t := range tokens {
			c.letters += t.text
		}
		last := tokens[len(tokens)-1]
		c.word = x.wordIn(p, last.text, last.vowelless)
		joined.WriteString(c.letters)
		p.odd = append(p.odd, p.odd[len(p.pieces)]^oddLetters(c.letters))
		p.pieces, p.offsets = append(p.pieces, c), append(p.offsets, joined.Len())
	}
	p.joined = joined.String()
	return p
}

// wordIn prepares each word of a passage once.
func (x *innerIndex) wordIn(p *passage, text string, vowelless bool) *word {
	t := token{text: text, vowelless: vowelless}
	if i, known := x.byText[t]; known {
		return x.vocabulary[i].word
	}
	if p.words[t] == nil {
		p.words[t] = newWord(text, vowelless)
	}
	return p.words[t]
}

// nameAt reads a run as a name, once.
func (x *innerIndex) nameAt(p *passage, at span) *name {
	if p.names[at] == nil {
		p.names[at] = new(parse(p.quote(at), Unstated, func(text string, vowelless bool) *word { return x.wordIn(p, text, vowelless) }))
	}
	return p.names[at]
}

func (p *passage) letters(at span) string { return p.joined[p.offsets[at.from]:p.offsets[at.to]] }

// mayRespell is a quick test of whether a run has a name's letters, but for their order and one typing error.
func (p *passage) mayRespell(at span, o outline) bool {
	over := p.offsets[at.to] - p.offsets[at.from] - int(o.letters)
	return -1 <= over && over <= 1 && bits.OnesCount32(p.odd[at.to]^p.odd[at.from]^o.odd) <= 2
}

func (p *passage) quote(at span) string {
	text := p.pieces[at.from].written
	for _, c := range p.pieces[at.from+1 : at.to] {
		text += c.gap + c.written
	}
	return text
}

// cut divides a text at spaces and marks, and where two words plainly touch.
func cut(text string) (pieces []piece) {
	runes := []rune(strings.ReplaceAll(text, "&", " and "))
	pieces = make([]piece, 0, strings.Count(text, " ")+1)
	for i := 0; i < len(runes); {
		gap := i
		for i < len(runes) && isSeparator(runes[i]) {
			i++
		}
		start := i
		for i < len(runes) && !isSeparator(runes[i]) && (i == start || !touches(runes[start:i], runes[i:])) {
			i++
		}
		if i > start {
			c := piece{written: string(runes[start:i]), gap: string(runes[gap:start])}
			if start > 0 && unicode.IsLower(runes[start-1]) && unicode.IsUpper(runes[start]) {
				c.gap = " "
			}
			pieces = append(pieces, c)
		}
	}
	return pieces
}

// touches is true between "Acme" and "Ltd", or "INV20" and "ACME", and beside each syllable of Chinese or Korean.
func touches(before, after []rune) bool {
	last, next := before[len(before)-1], after[0]
	switch {
	case max(last, next) > unicode.MaxLatin1 && (unicode.In(last, unicode.Han, unicode.Hangul) || unicode.In(next, unicode.Han, unicode.Hangul)):
		return true
	case len(before) < 2 || len(after) < 2:
		return false
	case unicode.IsDigit(last) != unicode.IsDigit(next):
		// One digit among letters is a disguised letter.
		return unicode.IsDigit(before[len(before)-2]) == unicode.IsDigit(last) && unicode.IsDigit(after[1]) == unicode.IsDigit(next) && !isSeparator(after[1])
	}
	return len(before) > 2 && unicode.IsLower(last) && unicode.IsUpper(next) && unicode.IsLower(after[1])
}
