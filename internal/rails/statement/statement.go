// Package statement reads what banks and partners say has moved: camt.053, camt.054, MT940, BAI2 and CSV, and zips of them.
package statement

import (
	"io"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
)

const (
	// maxEntryBytes bounds the XML of one entry, with all of its parts.
	maxEntryBytes = 128 << 20
	maxParts      = 100_000
	maxCharges    = 100
)

// Statement is one account's part of a file.
type Statement struct {
	ID, Account string
	Currency    money.Currency
	Message     Message
	// Partial is set for a notification or an interim report, which does not claim to list everything.
	Partial bool
	// Opening and Closing are the booked balances, or nil.
	Opening, Closing *money.Amount
	// From and To bound the period, and Created is when the bank made it. Each is zero if the file does not say.
	From, To, Created time.Time
	// Discrepancy says where a BAI2 control total is not the sum of the amounts. It is known only at the End.
	Discrepancy string
}

// Line is one entry of the bank's.
type Line struct {
	// Place says where it is in the file, such as "line 12".
	Place string
	// Date is the booking date as the bank wrote it, at midnight UTC.
	Date time.Time
	// Undated is set if the entry has no date at all. Date is then the day on which the statement was made.
	Undated bool
	// Amount is negative for a debit. A few banks give it in another currency than the statement's.
	Amount money.Amount
	Detail
	// Pending is set for an entry that is not booked.
	Pending bool
	// EntryReference is the bank's id for a camt or BAI2 entry, and never that of a transfer in it.
	EntryReference string
	// Batch is the payer's id for the payment block, such as a PmtInfId, or an ACH batch's number without its leading zeros.
	Batch string
	// Parts are the transfers of a batch entry, if it has more than one.
	Parts []Part
}

// Part is one transfer of a batch.
type Part struct {
	// Amount is signed as its line's is, and is the zero Amount if the file does not give it.
	Amount money.Amount
	Detail
}

// Detail tells what a transfer is.
type Detail struct {
	// Reference is the payer's own, such as an EndToEndId. Words for "none" leave it empty.
	Reference string
	// BankReference is the bank's id for it.
	BankReference string
	// Counterparty is the name of who paid, or was paid.
	Counterparty string
	// Text is the remittance information.
	Text string
	// Reversal is set for a reversal or a return of an earlier transfer.
	Reversal bool
	// ReturnCode is why it came back, such as AC04 or R02.
	ReturnCode string
	// Interest is set for what the bank itself pays or takes on the balance.
	Interest bool

	// Only camt and BAI2 give the rest.

	// Trace is what may be an ACH trace number: a BAI2 reference of 15 digits, or what its text calls a trace.
	Trace string
	// TransferReference is the bank's id for the transfer, and never that of its entry.
	TransferReference string
	// Order is a reference of Sluice's in any of the payer's ids: EndToEndId, InstrId, PmtInfId or MsgId.
	Order string
	// Fee is set for the bank's own charge, or its refund.
	Fee bool
	// Charges is how much of the amount the bank took for itself, in minor units. A batch's are those that are in none of its parts.
	Charges int64
	// Credit is nil for a debit, and where the bank names nobody and gives no text.
	Credit *Credit
}

// Visitor is given a file's content in order. An error from it stops the reading, and is returned as it is.
type Visitor interface {
	// Line is given each line, with its statement as far as that is known: at least its account and currency.
	Line(Statement, Line) error
	// End is given each statement once it is complete.
	End(Statement) error
}

// Watcher is a Visitor that is told as a zip is unpacked, which may take long with no line given and no read of the Source.
type Watcher interface {
	// Unpacking stops the reading if it returns an error.
	Unpacking() error
}

// Unreadable is the error for a file that is at fault. It names the place and the cause.
type Unreadable struct{ Place, Cause string }

func (u Unreadable) Error() string {
	if u.Place == "" {
		return u.Cause
	}
	return u.Place + ": " + u.Cause
}

// Source opens a file from its beginning, as often as is needed.
type Source func() (io.ReadCloser, error)
