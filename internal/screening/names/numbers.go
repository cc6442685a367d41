package names

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// numbers is a table for the lexicon: each number in digits, in words, as an ordinal and as a Roman numeral.
func numbers() string {
	cardinals := strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen`)
	for tens := range strings.FieldsSeq("twenty thirty forty fifty sixty seventy eighty ninety") {
		cardinals = append(cardinals, tens)
		for _, unit := range cardinals[1:10] {
			cardinals = append(cardinals, tens+unit)
		}
	}
	var table strings.Builder
	add := func(n int, words ...string) {
		fmt.Fprintf(&table, " %d", n)
		for _, w := range words {
			fmt.Fprintf(&table, "=%s=%s=%d%s", w, ordinal(w), n, ordinal(w)[len(ordinal(w))-2:])
		}
	}
	for n, w := range cardinals {
		add(n, w)
		if numeral := roman(n); len(numeral) > 1 && romanValues[numeral] == "" {
			table.WriteString("=" + numeral)
		}
	}
	for i, unit := range cardinals[1:10] {
		add(100*(i+1), unit+"hundred")
		add(1000*(i+1), unit+"thousand")
		for n, w := range cardinals[1:] {
			add(100*(i+1)+n+1, unit+"hundred"+w, unit+"hundredand"+w)
		}
	}
	return table.String() + ` 100=hundred 1000=thousand 1=uno=primero=primera=premier=premiere=erste=pervyi=pervaya
		2=segundo=segunda=deux=deuxieme=zwei=zweite 3=tres=tercero=tercera=trois=troisieme=drei=dritte 4=cuatro=quatre 5=cinco=cinq 7=siete`
}

func ordinal(cardinal string) string {
	for _, s := range irregularOrdinals {
		if stem, found := strings.CutSuffix(cardinal, s.sound); found {
			return stem + s.as
		}
	}
	return cardinal + "th"
}

var irregularOrdinals = spellings("one=first two=second three=third five=fifth eight=eighth nine=ninth twelve=twelfth ty=tieth")

// roman stops at 39: the numerals beyond are seldom used, and many spell names.
func roman(n int) string {
	if n >= 40 {
		return ""
	}
	return strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
}

// romanValues are the numerals that are more often an initial or a name. They are numbers only beside another number.
var romanValues = map[string]string{"i": "1", "v": "5", "x": "10", "xi": "11"}

func likenNumbers(a, b *word) likeness {
	if a.role != number && len(a.text) > 2 || b.role != number && len(b.text) > 2 {
		return likeness{}
	}
	x, y := romanValues[a.text], romanValues[b.text]
	switch {
	case x == "" && a.role != number, y == "" && b.role != number:
		return likeness{}
	case x != "" && x == b.meaning, y != "" && y == a.meaning:
		return synonym
	case slices.Contains([]string{a.text, b.text}, "xi") && a.role != number && b.role != number:
		return likeness{}
	}
	return otherNumber
}

// figureKeys is for a name with a number: it is the same for 3M and Three M, or for 1984 and Nineteen Eighty-Four.
func (n *name) figureKeys() []key {
	if !n.has(number) && !strings.ContainsAny(n.joined, "0123456789") {
		return nil
	}
	var figures string
	for _, w := range n.words {
		if w.role == number {
			figures += cmp.Or(w.meaning, w.text)
		} else if w.role.identifies() {
			figures += w.text
		}
	}
	if strings.Trim(figures, "0123456789") == "" && len(figures) < 3 {
		return nil
	}
	return []key{reading.key(figures)}
}
