package filerail

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/callback"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/statement"
)

// credit is what only news of money that arrived has.
type credit struct {
	// id is the same in every file that tells of it.
	id string
	// knownAs is what a statement will call it.
	knownAs string
	// notification is set if the id is only a digest of what the entry says, which a twin would share.
	notification string
	sender       string
	// text may name the account that it is for.
	text string
}

// notifications turns the entries of a camt.054 into news.
type notifications struct {
	account string
	news    []news
	// alike counts the credits that nothing tells apart.
	alike map[string]int
}

func readNotifications(open statement.Source, account string) ([]news, error) {
	n := &notifications{account: account, alike: map[string]int{}}
	err := statement.Read(open, statement.Options{}, n)
	return n.news, err
}

func (n *notifications) isOurs(s statement.Statement) bool {
	return strings.EqualFold(strings.NewReplacer(" ", "", "-", "").Replace(s.Account), n.account)
}

func (n *notifications) End(s statement.Statement) error {
	if !n.isOurs(s) {
		n.news = append(n.news, news{place: fmt.Sprintf("notification %q", s.ID), doubt: "is for another account than the debtor's: " + s.Account})
	}
	return nil
}

func (n *notifications) Line(s statement.Statement, line statement.Line) error {
	if line.Pending || !n.isOurs(s) {
		return nil
	}
	parts, sound := line.Transfers()
	inBatch := map[string]int{}
	for i, part := range parts {
		item := news{place: line.Place, reference: referenceIn(part.Reference, line.Batch), amount: part.Amount}
		if len(parts) > 1 {
			item.place += fmt.Sprintf(", part %d", i+1)
		}
		switch sign := cmp.Or(part.Amount.Minor, line.Amount.Minor); {
		case sign < 0:
			item = debited(item, part)
		case sign > 0 && !sound:
			item.doubt = "is a credit in a batch whose parts do not add up to " + line.Amount.String()
		case sign > 0:
			item = credited(item, part)
			n.identify(&item, s, line, part, inBatch)
		}
		n.news = append(n.news, item)
	}
	return nil
}

var sluiceReference = regexp.MustCompile("^" + process.ReferencePattern + "$")

func debited(item news, part statement.Part) news {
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

func credited(item news, part statement.Part) news {
	item.kind, item.credit.sender = callback.TransferReceived, part.Counterparty
	if part.Reversal {
		// Its text is the original payment's, and no address.
		item.kind = callback.TransferReturned
	} else {
		item.credit.text = part.Reference + " " + part.Text
	}
	return item
}

func (n *notifications) identify(item *news, s statement.Statement, line statement.Line, part statement.Part, inBatch map[string]int) {
	// Some banks count from one each morning.
	day := line.Date.Format(time.DateOnly)
	if line.Undated {
		day = ""
	}
	c := &item.credit
	c.knownAs = cmp.Or(part.BankReference, line.BankReference, part.Reference)
	if banks := cmp.Or(part.BankReference, line.BankReference); banks != "" {
		inBatch[banks]++
		c.id = digest(day, banks, fmt.Sprint(inBatch[banks]))
		if n.alike[c.id]++; n.alike[c.id] > 1 {
			item.doubt = "has the bank's reference of an earlier credit in this file; it was not credited again"
		}
		return
	}
	content := digest(day, part.Amount.String(), part.Reference, part.Counterparty, part.Text)
	n.alike[content]++
	c.id, c.notification = digest(content, fmt.Sprint(n.alike[content])), digest(s.ID, s.Created.UTC().String())
}

func digest(fields ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", fields)))
}
