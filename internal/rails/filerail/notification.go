package filerail

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// credit is what only a notice of money that arrived has.
type credit struct {
	// entry is shared by the credits of one entry, and part is this one's place among them.
	entry *creditEntry
	part  int
	// nth counts the credits in its notification that are told of in just this way.
	nth int
	// knownAs is what a statement will call it.
	knownAs string
	// told has its parties and texts, or is nil. senderReference is the payer's own.
	told            *statement.Credit
	senderReference string
	// text may name the account that it is for.
	text     string
	released releasedID
}

// creditEntry is an entry with credits in it. They are judged together.
type creditEntry struct {
	credits.Entry
	// notification is the same for the entries of one notification.
	notification *notification
	notices      []notice
	verdicts     []credits.Verdict
}

// notification is one account's part of a camt.054.
type notification struct {
	// alike counts the credits that nothing tells apart.
	alike  map[string]int
	report *credits.Report
}

// notifications turns the entries of a camt.054 into notices.
type notifications struct {
	account string
	notices []notice
	current *notification
	// alike is for releasedIDs, which count through the file.
	alike map[string]int
}

func readNotifications(open statement.Source, account string) ([]notice, error) {
	n := &notifications{account: account, current: &notification{alike: map[string]int{}}, alike: map[string]int{}}
	err := statement.Read(open, statement.Options{}, n)
	return n.notices, err
}

func (n *notifications) isOurs(s statement.Statement) bool {
	return strings.EqualFold(strings.NewReplacer(" ", "", "-", "").Replace(s.Account), n.account)
}

func (n *notifications) End(s statement.Statement) error {
	n.current = &notification{alike: map[string]int{}}
	if !n.isOurs(s) {
		n.notices = append(n.notices, notice{place: fmt.Sprintf("notification %q", s.ID), doubt: "is for another account than the debtor's: " + s.Account})
	}
	return nil
}

func (n *notifications) Line(s statement.Statement, line statement.Line) error {
	if line.Pending || !n.isOurs(s) {
		return nil
	}
	parts, sound := line.Transfers()
	entry, inBatch := &creditEntry{Entry: credits.Entry{Date: line.Date}, notification: n.current}, map[string]int{}
	tellings := credits.Tell(line, parts)
	for i, part := range parts {
		item := notice{place: line.Place, reference: referenceIn(part.Reference), amount: part.Amount}
		if len(line.Parts) > 1 {
			item.place += fmt.Sprintf(", part %d", i+1)
		}
		switch sign := cmp.Or(part.Amount.Minor, line.Amount.Minor); {
		case sign < 0:
			item = debited(item, part)
		case sign > 0 && !sound:
			item.doubt = "is a credit in a batch whose parts do not add up to " + line.Amount.String()
		case sign > 0:
			item = credited(item, part)
			item.credit.knownAs = cmp.Or(part.BankReference, line.BankReference, part.Reference)
			item.credit.released = n.releasedID(s, line, line.Written()[i], inBatch)
			entry.add(&item, tellings[i])
		}
		n.notices = append(n.notices, item)
	}
	return nil
}

func (e *creditEntry) add(item *notice, t credits.Telling) {
	twin := t.In("", 0).Key
	e.notification.alike[twin]++
	item.credit.entry, item.credit.part, item.credit.nth = e, len(e.Parts), e.notification.alike[twin]
	e.Parts, e.notices = append(e.Parts, t.In(item.credit.released.notification, item.credit.nth)), append(e.notices, *item)
}

var sluiceReference = regexp.MustCompile("^" + process.ReferencePattern + "$")

func debited(item notice, part statement.Part) notice {
	switch {
	case part.Reversal:
		item.doubt = "takes back an earlier credit, which only a correction can undo"
	case !sluiceReference.MatchString(string(item.reference)):
		// A fee, or a payment made some other way: that is for reconciliation.
	case part.Amount.Minor == 0:
		item.doubt = "gives no amount"
	default:
		item.kind, item.amount.Minor = callback.TransferSettled, -part.Amount.Minor
	}
	return item
}

func credited(item notice, part statement.Part) notice {
	item.kind, item.credit.told, item.credit.senderReference = callback.TransferReceived, part.Credit, part.Reference
	// The text of a return or of a refunded fee is the original payment's, and no address.
	switch {
	case part.Fee:
	case part.Reversal:
		item.kind = callback.TransferReturned
	default:
		item.credit.text = part.Reference + " " + part.Text
	}
	return item
}

func digest(fields ...string) string { return credits.Digest(fields...) }
