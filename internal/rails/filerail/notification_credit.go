package filerail

import (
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
	// written is its place among all the entry's parts.
	written int
	// nth counts the credits in its notification that are told of in just this way.
	nth int
	// knownAs is what a statement will call it.
	knownAs string
	// told has its parties and texts, or is nil. senderReference is the payer's own.
	told            *statement.Credit
	senderReference string
	// text may name the account that it is for.
	text string
	// to is that account, once its entry is judged.
	to       process.AccountKey
	released releasedID
}

// creditEntry is an entry with credits in it. They are judged together.
type creditEntry struct {
	credits.Entry
	line statement.Line
	// key tells it from the file's other credits.
	key string
	// notification is the same for the entries of one notification.
	notification *notification
	notices      []notice
	verdicts     []credits.Verdict
}

func (e *creditEntry) add(item *notice, t credits.Telling) {
	twin := t.In("", 0).Key
	e.notification.alike[twin]++
	item.credit.entry, item.credit.part, item.credit.nth = e, len(e.Parts), e.notification.alike[twin]
	e.Parts, e.notices = append(e.Parts, t.In(item.credit.released.notification, item.credit.nth)), append(e.notices, *item)
}

func credited(item notice, part statement.Part) notice {
	item.kind, item.credit.told, item.credit.senderReference = callback.TransferReceived, part.Credit, part.Reference
	if part.Credit == nil && part.Counterparty+part.Text != "" {
		item.credit.told = &statement.Credit{Sender: statement.Party{Name: part.Counterparty}, Remittance: part.Text}
	}
	// The text of a return or of a refunded fee is the original payment's, and no address.
	switch {
	case part.Fee:
	case part.Reversal:
		item.kind, item.code = callback.TransferReturned, part.ReturnCode
	default:
		item.credit.text = part.Reference + " " + part.Text
	}
	return item
}

func digest(fields ...string) string { return credits.Digest(fields...) }
