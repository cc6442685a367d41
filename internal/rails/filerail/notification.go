package filerail

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// notification is one account's part of a file: of a camt.054, or of a statement.
type notification struct {
	isStatement bool
	// alike counts the credits that nothing tells apart.
	alike   map[string]int
	entries []*creditEntry
	report  *credits.Report
}

// notifications turns the entries of a file into notices.
type notifications struct {
	news
	isOurs  func(account string) bool
	current *notification
	// alike is for releasedIDs, which count through the file.
	alike map[string]int
	keys  credits.LineKeys
	// foreign are the statements of other accounts, and flawed those of ours whose lines cannot be believed.
	foreign, flawed []notice
	tally           statement.Tally
	// lines and bytes count what is held in memory.
	lines, bytes int
}

// maxUnpacked bounds the files of a zip together.
const maxUnpacked = 8 * maxBytes

func readEntries(open statement.Source, isOurs func(account string) bool) (news, error) {
	n := &notifications{isOurs: isOurs, current: &notification{alike: map[string]int{}}, alike: map[string]int{}, keys: credits.LineKeys{}}
	err := statement.Read(open, statement.Options{UnpackedBytes: maxUnpacked}, n)
	if !n.hasStatement {
		// Otherwise the reconciliation tells of them.
		n.notices = append(n.notices, n.foreign...)
	} else if n.flawed != nil {
		n.notices = n.flawed
	}
	return n.news, err
}

func isStatement(s statement.Statement) bool { return s.Message != statement.Camt054 }

func (n *notifications) End(s statement.Statement) error {
	const doubt = "is for another account than the debtor's: "
	switch {
	case n.isOurs(s.Account):
		n.hasStatement = n.hasStatement || isStatement(s)
		if n.tally.Discredits(s) {
			flaw := "does not add up, so no entry of the file was acted on: " + n.tally.Flaw(s) + "; ask the bank for it again"
			n.flawed = append(n.flawed, notice{place: fmt.Sprintf("statement %q", s.ID), doubt: flaw})
		}
	case isStatement(s):
		n.foreign = append(n.foreign, notice{place: fmt.Sprintf("statement %q", s.ID), doubt: doubt + s.Account})
	default:
		n.notices = append(n.notices, notice{place: fmt.Sprintf("notification %q", s.ID), doubt: doubt + s.Account})
	}
	n.current, n.tally = &notification{alike: map[string]int{}}, statement.Tally{}
	return n.hold(s, statement.Line{})
}

// hold refuses a file whose entries would not fit in memory, or that is a table, whose rows have no sure ids.
func (n *notifications) hold(s statement.Statement, line statement.Line) error {
	for _, part := range line.Written() {
		n.lines, n.bytes = n.lines+1, n.bytes+len(part.Text)+len(part.Counterparty)+len(part.Reference)+len(part.BankReference)
	}
	switch {
	case s.Message == "":
		return fmt.Errorf("%w: give a table to `sluice reconcile`", errUnknownFormat)
	case n.lines > bounded.HeldRecords:
		return bounded.ErrManyRecords
	case n.bytes > maxBytes:
		return bounded.TooLarge(maxBytes)
	}
	return nil
}

func (n *notifications) Line(s statement.Statement, line statement.Line) error {
	n.tally.Add(s, line)
	if err := n.hold(s, line); err != nil || line.Pending || !n.isOurs(s.Account) {
		return err
	}
	parts, sound := line.Transfers()
	if slices.ContainsFunc(parts, func(p statement.Part) bool { return isDebit(p, line) }) {
		n.notices = append(n.notices, notice{place: line.Place, debit: &debitEntry{s, line}})
	}
	entry, inBatch := &creditEntry{Entry: credits.Entry{Date: line.Date}, line: line, notification: n.current}, map[string]int{}
	if line.Amount.Minor > 0 {
		entry.key = n.keys.Next(line)
	}
	n.current.isStatement = isStatement(s)
	tellings := credits.Tell(line, parts)
	for i, part := range parts {
		item := notice{place: placeOf(line, i), reference: referenceIn(part.Reference), amount: part.Amount}
		switch {
		case cmp.Or(part.Amount.Minor, line.Amount.Minor) <= 0, part.Interest:
			// Interest is the platform's own. Reconciliation finds it.
			continue
		case !sound:
			item.doubt = "is a credit in a batch whose parts do not add up to " + line.Amount.String()
		default:
			item = credited(item, part)
			item.credit.written, item.credit.knownAs = i, cmp.Or(part.BankReference, line.BankReference, part.Reference)
			item.credit.released = n.releasedID(s, line, line.Written()[i], inBatch)
			tellings[i].Medium = credits.MediumOf(s)
			entry.add(&item, tellings[i])
		}
		n.notices = append(n.notices, item)
	}
	if len(entry.Parts) > 0 {
		n.current.entries = append(n.current.entries, entry)
	}
	return nil
}

func isDebit(part statement.Part, line statement.Line) bool {
	return cmp.Or(part.Amount.Minor, line.Amount.Minor) < 0
}

func placeOf(line statement.Line, part int) string {
	if len(line.Parts) > 1 {
		return fmt.Sprintf("%s, part %d", line.Place, part+1)
	}
	return line.Place
}
