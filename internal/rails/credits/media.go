package credits

import (
	"slices"

	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// Medium is the sort of file that a telling stands in. It is empty for a camt.054.
type Medium statement.Message

// MediumOf is that of a statement's lines.
func MediumOf(s statement.Statement) Medium {
	if s.Message == statement.Camt054 {
		return ""
	}
	return Medium(s.Message)
}

// isCamt media give a credit the same references and texts. Any other has its own, or cuts them.
func (m Medium) isCamt() bool {
	return m == "" || m == Medium(statement.Camt052) || m == Medium(statement.Camt053)
}

// listsAll media repeat every credit that another has told of.
func (m Medium) listsAll() bool {
	return m != "" && m != Medium(statement.Camt052) && m != Medium(statement.MT942)
}

func sameSort(a, b *Telling) bool {
	return a.Medium == b.Medium || a.Medium.isCamt() && b.Medium.isCamt()
}

// relateByReference is relate, for tellings whose texts cannot be held against each other.
func relateByReference(a, b Telling) relation {
	if a.Amount == b.Amount && !a.isWhole() && !b.isWhole() {
		return relate(&a, &b)
	}
	a.Reference, b.Reference = "", ""
	if r := relate(&a, &b); r >= clashing {
		return r
	}
	return unrelated
}

// echo is for a credit that no reference ties to a telling, and that the telling's medium has not had yet. A statement
// must repeat the credit, so one that looks the same is that repeat, and any other of its amount may be.
func echo(t, known *Telling, r relation) relation {
	if !t.Medium.listsAll() && !known.Medium.listsAll() && sameSort(t, known) {
		return r
	}
	oneAccount := t.To != "" && t.To == known.To
	oneText := t.Text != "" && t.Text == known.Text || t.Text.allows(known.Text) && t.Reference != "" && t.Reference == known.Reference
	similar := t.Amount == known.Amount && t.Returns == known.Returns && t.Sender.allows(known.Sender) &&
		(oneAccount || oneText || t.Returns != "" || t.Sender != "" && t.content() == known.content()) &&
		(!sameSort(t, known) || t.Reference.allows(known.Reference) && r != unrelated)
	switch {
	case similar && r != distinct:
		return same
	case similar:
		return alike
	case sameSort(t, known):
		return r
	case t.Amount != known.Amount && (t.Total != known.Total || t.isWhole() == known.isWhole()):
		return unrelated
	case t.To != "" && known.To != "" && !oneAccount && t.Amount == known.Amount, t.Returns != "" && known.Returns != "" && t.Returns != known.Returns:
		return unrelated
	}
	return alike
}

// Expect gives a report all of its tellings ahead of their turn.
func (m *memory) Expect(all []Telling) {
	for _, t := range all {
		for _, name := range t.references() {
			m.expected[t.Day+" "+name] = name != ""
		}
	}
}

func (t *Telling) references() []string { return []string{t.Own, t.Shared, t.Entry} }

// expects reports whether the report has a telling with one of a credit's references.
func (m *memory) expects(c *credit) bool {
	return slices.ContainsFunc(c.tellings, func(t *Telling) bool {
		return slices.ContainsFunc(t.references(), func(name string) bool { return m.expected[t.Day+" "+name] })
	})
}
