package names

import (
	"slices"
	"unicode"
)

// shortestSpacedOut is more single letters than initials or a legal form have.
const shortestSpacedOut = 5

// closeUp makes words of letters that are written apart.
func (x *innerIndex) closeUp(pieces []piece) []piece {
	closed := make([]piece, 0, len(pieces))
	for len(pieces) > 0 {
		n := slices.IndexFunc(pieces, func(c piece) bool {
			r := []rune(c.written)
			return len(r) > 1 || unicode.In(r[0], unicode.Han, unicode.Hangul)
		})
		if n < 0 {
			n = len(pieces)
		}
		if n >= shortestSpacedOut {
			closed = append(closed, x.divide(pieces[:n])...)
		} else {
			n = max(n, 1)
			closed = append(closed, pieces[:n]...)
		}
		pieces = pieces[n:]
	}
	return closed
}

// divide groups single letters into the longest words that are known. A gap unlike the first one ends a word.
func (x *innerIndex) divide(singles []piece) (words []piece) {
	const longest = 30
	latin := make([]string, len(singles))
	for i, c := range singles {
		latin[i] = romanize(c.written)
	}
	narrow := slices.MinFunc(singles[1:], func(a, b piece) int { return len(a.gap) - len(b.gap) }).gap
	worth, start := make([]int, len(singles)+1), make([]int, len(singles)+1)
	for to := 1; to <= len(singles); to++ {
		text := ""
		for from := to - 1; from >= max(0, to-longest); from-- {
			text = latin[from] + text
			gain := 0
			if _, listed := x.byText[token{text: text}]; listed {
				gain = 3 * len(text) * len(text)
			} else if everyday()[text] >= place {
				gain = 2 * len(text) * len(text)
			}
			if worth[from]+gain >= worth[to] {
				worth[to], start[to] = worth[from]+gain, from
			}
			if len(singles[from].gap) > len(narrow) {
				break
			}
		}
	}
	for to := len(singles); to > 0; to = start[to] {
		c := piece{gap: singles[start[to]].gap}
		if start[to] > 0 && c.gap == narrow {
			c.gap = " "
		}
		for _, single := range singles[start[to]:to] {
			c.written += single.written
		}
		words = append(words, c)
	}
	slices.Reverse(words)
	return words
}
