package names

import (
	"slices"
	"strings"
)

// certainForm is the length from which one typing error leaves no doubt that a legal form is meant.
const certainForm = 10

var legalFormsByLength = func() map[int][]string {
	forms := map[int][]string{}
	for text, s := range lexicon {
		if s.role == legalForm && len(text) >= 3 {
			forms[len(text)] = append(forms[len(text)], text)
		}
	}
	for _, texts := range forms {
		slices.Sort(texts)
	}
	return forms
}()

// mistypedForms gives the meanings of the legal forms that are one typing error from text.
func mistypedForms(text string) (meanings []string) {
	for length := len(text) - 1; length <= len(text)+1 && len(text) >= 3; length++ {
		for _, form := range legalFormsByLength[length] {
			if oneSlip(text, form) {
				meanings = append(meanings, lexicon[form].meaning)
			}
		}
	}
	return meanings
}

// lookUp is the lexicon, with long legal forms that have a typing error.
func lookUp(text string) sense {
	s, known := lexicon[text]
	if !known && len(text) >= certainForm {
		if meanings := mistypedForms(text); meanings != nil {
			return sense{legalForm, meanings[0]}
		}
	}
	return s
}

// mostAlternatives bounds the work for a text with many slashes.
const mostAlternatives = 4

// alternatives reads a slash as "or": between whole names, and between two words if no space is beside it.
func alternatives(text string) (texts []string) {
	parts := strings.Split(text, "/")
	if len(parts) == 1 || len(parts) > mostAlternatives {
		return nil
	}
	for i, part := range parts[1:] {
		before, after := strings.Fields(parts[i]), strings.Fields(part)
		// A/S and c/o are words.
		if len(before) == 0 || len(after) == 0 || len(before[len(before)-1]) == 1 || len(after[0]) == 1 {
			return nil
		}
		if len(parts) == 2 && strings.Contains(text, before[len(before)-1]+"/"+after[0]) && len(before)+len(after) > 2 {
			texts = append(texts, strings.Join(slices.Concat(before, after[1:]), " "), strings.Join(slices.Concat(before[:len(before)-1], after), " "))
		}
	}
	for i, part := range parts {
		// One word after a longer name is a place or a branch, unless it is set well apart.
		if i == 0 || strings.Contains(text, " / ") || len(strings.Fields(part)) >= min(2, len(strings.Fields(parts[0]))) {
			texts = append(texts, part)
		}
	}
	return texts
}

// parseWithAlternatives keeps the alternatives that can identify someone.
func parseWithAlternatives(text string, kind Kind, makeWord func(text string, vowelless bool) *word) name {
	n := parse(text, kind, makeWord)
	for _, text := range alternatives(text) {
		if other := parse(text, kind, makeWord); other.spelledOut() >= 2 || kind != Person && other.has(proper) {
			n.alternatives = append(n.alternatives, other)
		}
	}
	return n
}

// endsInForm is true of a last word that is a mistyped legal form, such as Limted.
func (n *name) endsInForm(i int) bool {
	return i > 0 && i == len(n.words)-1 && n.words[i].nearForms != nil
}
