package credits

import (
	"cmp"
	"slices"
)

// credit is one sum of money, and the ways in which it has been told of. It is booked by the first.
type credit struct {
	tellings []*Telling
}

func (c *credit) first() *Telling { return c.tellings[0] }

// lineage lists the credit, after all that it has replaced.
func (c *credit) lineage() []ID { return append(slices.Clone(c.first().Replaces), c.first().Credit) }

func (m *memory) relation(c *credit, t *Telling) relation {
	var all, inMedium, echoed relation
	told := false
	for _, known := range c.tellings {
		if known.Day != t.Day && known.Day != "" && t.Day != "" {
			continue
		}
		var r relation
		if sameSort(t, known) {
			r = relate(t, known)
		} else {
			r = relateByReference(*t, *known)
		}
		if all = max(all, r); known.Medium == t.Medium {
			inMedium, told = max(inMedium, r), true
		} else {
			echoed = max(echoed, echo(t, known, r))
		}
	}
	switch {
	case inMedium == distinct:
		// The credit may have been taken for its twin in another medium.
		return distinct
	case told || all >= clashing || m.listed[c.first().Credit] || echoed == unrelated || m.expects(c):
		return all
	}
	return echoed
}

// memory is what is known of a bank's credits, as far as one report needs it.
type memory struct {
	credits  []*credit
	byID     map[ID]*credit
	byKey    map[string]*Telling
	replaced map[ID]bool
	// listed are the credits that the report has had. A report does not list one credit twice.
	listed map[ID]bool
	// expected are the bank's references in the whole report, each after its day.
	expected map[string]bool
}

func newMemory() memory {
	return memory{byID: map[ID]*credit{}, byKey: map[string]*Telling{}, replaced: map[ID]bool{}, listed: map[ID]bool{}, expected: map[string]bool{}}
}

func (m *memory) learn(t *Telling) {
	c := m.byID[t.Credit]
	if c == nil {
		c = &credit{}
		m.byID[t.Credit], m.credits = c, append(m.credits, c)
	}
	c.tellings, m.byKey[t.Key] = append(c.tellings, t), t
	for _, id := range t.Replaces {
		m.replaced[id] = true
	}
}

// kin sorts the credits that stand by their relation to a telling, oldest first.
func (m *memory) kin(t *Telling) (kin [same + 1][]*credit) {
	for _, c := range m.credits {
		r, id := m.relation(c, t), c.first().Credit
		switch {
		case r == unrelated || r == distinct || m.replaced[id] || r == alike && m.listed[id]:
			continue
		case r == same && m.listed[id] && !t.saysMore(c.first()):
			r = clashing
		}
		kin[r] = append(kin[r], c)
	}
	return kin
}

// judge gives the verdict on a new telling. It names no credit for a sum whose parts are known already.
func (m *memory) judge(t *Telling) (v Verdict) {
	kin := m.kin(t)
	if len(kin[nested]) > 0 {
		whole := kin[nested][0]
		if t.isWhole() || whole.first().Returns != "" {
			return Verdict{}
		}
		v.Replaces = whole.lineage()
	}
	if len(kin[same]) > 0 {
		known := kin[same][0]
		for _, other := range kin[same][1:] {
			// This telling has the references of both, and so shows them to be one.
			if slices.ContainsFunc(other.tellings, func(o *Telling) bool { return meet(t.names(), o.names()) }) {
				v.Replaces = append(v.Replaces, other.lineage()...)
			}
		}
		// One that was held back because of the whole would be lost with it.
		if !t.saysMore(known.first()) && !slices.Contains(v.Replaces, known.first().Resembles) {
			v.Credit = known.first().Credit
			return v
		}
		v.Replaces = append(v.Replaces, known.lineage()...)
	}
	v.Credit, v.Book = ID(t.Key), true
	for _, c := range slices.Concat(kin[clashing], kin[alike]) {
		// A person has been asked about that pair already. And the other parts of a known entry are no rivals.
		asked := slices.Contains(v.Replaces, c.first().Resembles)
		sibling := len(kin[same]) > 0 && !t.isWhole() && meet(t.entryNames(), c.first().entryNames())
		if !asked && !sibling {
			v.Resembles = cmp.Or(v.Resembles, c.first().Credit)
		}
	}
	return v
}
