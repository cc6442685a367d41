package credits

// relation is what two tellings show about their money. Where a credit has several tellings, the highest counts.
type relation int

const (
	unrelated relation = iota
	// alike tellings may be one credit, or two.
	alike
	// distinct tellings have different references of the same sort.
	distinct
	// clashing tellings have one reference, and differ in what it is for.
	clashing
	// nested tellings are an entry as a whole, and a part of it.
	nested
	same
)

func (t *Telling) isWhole() bool { return t.Amount == t.Total }

// names are the bank's references for this money and no more.
func (t *Telling) names() [2]string {
	if t.isWhole() {
		return [2]string{t.Own, t.Entry}
	}
	return [2]string{t.Own}
}

// entryNames are its references for all the money of the entry.
func (t *Telling) entryNames() [2]string {
	if t.isWhole() {
		return t.names()
	}
	return [2]string{t.Shared, t.Entry}
}

func meet(a, b [2]string) bool {
	return a[0] != "" && (a[0] == b[0] || a[0] == b[1]) || a[1] != "" && (a[1] == b[0] || a[1] == b[1])
}

func relate(a, b *Telling) relation {
	oneEntry, oneTotal := meet(a.entryNames(), b.entryNames()), a.Total == b.Total
	twoOwn, bothEntries := a.Own != "" && b.Own != "" && a.Own != b.Own, a.Entry != "" && b.Entry != ""
	wholeAndPart := oneTotal && a.isWhole() != b.isWhole()
	switch {
	case wholeAndPart && oneEntry:
		return nested
	case wholeAndPart && (!bothEntries || !twoOwn && a.Reference != "" && a.Reference == b.Reference):
		return alike
	case twoOwn && (!oneEntry || !oneTotal):
		return distinct
	case meet(a.names(), b.names()) && !twoOwn && a.Amount == b.Amount && a.Reference.allows(b.Reference):
		return same
	case oneEntry && oneTotal && !twoOwn && looksLike(a, b):
		return same
	case oneEntry || meet(a.names(), b.names()):
		return clashing
	case bothEntries && a.isWhole() && b.isWhole():
		return distinct
	case looksLike(a, b):
		return alike
	default:
		return unrelated
	}
}

// looksLike forgives a name or a text that the bank has cut or respelt, if the payer's reference is the same.
func looksLike(a, b *Telling) bool {
	if a.Amount != b.Amount || !a.Reference.allows(b.Reference) {
		return false
	}
	sender, text := a.Sender.allows(b.Sender), a.Text.allows(b.Text)
	return sender && text || (sender || text) && a.Reference != "" && a.Reference == b.Reference
}

// saysMore reports whether a telling may show whose money it is, where an earlier one could not.
func (t *Telling) saysMore(earlier *Telling) bool {
	var more, less bool
	for _, pair := range [][2]Mark{{t.Reference, earlier.Reference}, {t.Sender, earlier.Sender}, {t.Text, earlier.Text}} {
		more, less = more || pair[0] != "" && pair[1] == "", less || pair[0] == "" && pair[1] != ""
	}
	return earlier.Returns == "" && (t.Returns != "" || more && (!less || earlier.Sender == ""))
}
