// Package credits decides which of a bank's reports are the same money. A bank may tell of one credit
// several times: as a bare sum and in detail, alone and in a batch, with and without its references.
package credits

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// ID is Sluice's name for one credit, however it is told of.
type ID string

// Telling is what one report says of one credit. It is stored, so its JSON names are fixed.
type Telling struct {
	// Day is empty if the bank gave none. References count within it: some banks start from one each morning.
	Day    string `json:"day,omitempty"`
	Amount Sum    `json:"amount"`
	// Total is the amount of the entry that it is a part of, or all of.
	Total Sum `json:"total"`
	// The bank's references: for the entry, for several of its parts, and for this part alone.
	Entry  string `json:"entry,omitempty"`
	Shared string `json:"shared,omitempty"`
	Own    string `json:"own,omitempty"`
	// Marks of the payer's reference, name and text.
	Reference Mark `json:"reference,omitempty"`
	Sender    Mark `json:"sender,omitempty"`
	Text      Mark `json:"text,omitempty"`
	// To marks the customer's account that it names.
	To     Mark   `json:"to,omitempty"`
	Medium Medium `json:"medium,omitempty"`
	// Returns is the payment whose money it brings back, if any.
	Returns process.Reference `json:"returns,omitempty"`

	// Key is the same whenever this very telling comes again.
	Key string `json:"key"`
	Verdict
}

// Sum is an amount that is stored as it is: an entry's may be negative, or in a currency that the API refuses.
type Sum money.Amount

// Verdict says what to do about a telling. It never changes, so it can be acted on again after a crash.
type Verdict struct {
	Credit ID `json:"credit"`
	// Book is set for the one telling by which the credit is booked.
	Book bool `json:"book,omitempty"`
	// Resembles is an earlier credit that may be the same money. A person must say whether it is.
	Resembles ID `json:"resembles,omitempty"`
	// Replaces lists vaguer reports of the same money, oldest first. They must be taken back before it is booked.
	Replaces []ID `json:"replaces,omitempty"`
}

// Mark stands for a text, whatever its case and punctuation. It is empty if the text is.
type Mark string

// MarkOf returns a text's mark.
func MarkOf(text string) Mark {
	words := strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return ""
	}
	return Mark(Digest(strings.Join(words, "")))
}

func (m Mark) allows(other Mark) bool { return m == "" || other == "" || m == other }

// Digest makes an id of some fields.
func Digest(fields ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", fields)))
}

// Tell returns a telling for each of an entry's parts. Debits among them only count towards its total.
func Tell(line statement.Line, parts []statement.Part) []Telling {
	uses := map[string]int{}
	for _, part := range parts {
		uses[part.TransferReference]++
	}
	all := make([]Telling, len(parts))
	for i, part := range parts {
		t := Telling{
			Day: line.Day(), Amount: Sum(part.Amount), Total: Sum(line.Amount), Entry: line.EntryReference,
			Reference: MarkOf(part.Reference), Sender: MarkOf(part.Counterparty), Text: MarkOf(part.Text),
		}
		if len(line.Parts) == 0 && line.TransferReference == "" {
			t.Entry = line.BankReference // Only camt tells an entry's from a transfer's.
		}
		if uses[part.TransferReference] > 1 {
			t.Shared = part.TransferReference
		} else if part.TransferReference != t.Entry {
			t.Own = part.TransferReference
		}
		all[i] = t
	}
	return all
}

func (t *Telling) isNamed() bool { return t.Entry+t.Shared+t.Own != "" }

// content stands for all that a telling says, but the bank's references.
func (t *Telling) content() string {
	return Digest(money.Amount(t.Amount).String(), money.Amount(t.Total).String(), string(t.Reference), string(t.Sender), string(t.Text))
}

// In gives a telling its key, as the nth just like it in a report. Without a reference of the bank's,
// only the report's own id can show that it is a repeat.
func (t Telling) In(report string, nth int) Telling {
	if t.isNamed() {
		report = ""
	}
	t.Key = Digest(string(t.Medium)+report, fmt.Sprint(nth), t.Day, money.Amount(t.Amount).String(), money.Amount(t.Total).String(), t.Entry, t.Shared, t.Own,
		string(t.Reference), string(t.Sender), string(t.Text))
	return t
}
