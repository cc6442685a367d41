package nacha

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

const usd money.Currency = "USD"

func dollars(cents int) money.Amount { return money.Amount{Minor: int64(cents), Currency: usd} }

// Kind is what an entry is.
type Kind string

// The kinds of entries.
const (
	// Ordinary is a credit or a debit that answers no other.
	Ordinary Kind = "entry"
	// Return says that the original entry came back.
	Return Kind = "return"
	// Change is a notice of change: the original was taken, and the next should have other details.
	Change Kind = "notice of change"
	// Doubt is a dishonoured or contested return, a refused notice, or an entry with two answers. It is for a person.
	Doubt Kind = "doubt"
)

// Entry is one of a file's, with its addenda.
type Entry struct {
	Kind Kind
	// Place says where it is in the file, such as "record 3".
	Place string
	// Trace is its own number, which the bank that made it may use again on another day.
	Trace string
	// Amount is never negative. Debit is set for a debit and for what answers one, and Sluice sends none.
	Amount money.Amount
	Debit  bool
	// Date is when it settled, or else when the file was made, or else its effective date. It is zero if none is given.
	Date time.Time
	// Name, AccountNumber and Identification are the receiver's. An answer copies them from the original.
	Name, AccountNumber, Identification string
	// RoutingNumber is that of the bank to which this entry goes.
	RoutingNumber string
	Savings       bool
	// Text is what its addenda say in words.
	Text  string
	Batch Batch

	// An Ordinary entry has none of the rest.

	// OriginalTrace is the TraceNumber of the entry that it answers.
	OriginalTrace string
	// OriginalBank is the first eight digits of the routing number to which that went.
	OriginalBank string
	// Code is such as R02 or C01. Reason is its meaning, or empty for a bank's own code.
	Code, Reason string
	// Change is empty for a notice that corrects something else. Text has the corrected data as written.
	Change callback.Change
}

// Batch is what an entry's batch says of it. It is empty if the file leaves the header out.
type Batch struct {
	Number                                     int
	CompanyName, CompanyID, Class, Description string
	// Effective is zero if it is no date.
	Effective time.Time
}

// Mismatch says why this cannot be the answer to a transfer that has its OriginalTrace, or is nil.
// Other programs send through the same bank, and their trace numbers begin with the same digits.
func (e Entry) Mismatch(t rail.Transfer) error {
	differs := func(what, got, sent string) error {
		if got == "" || strings.EqualFold(strings.TrimLeft(got, "0"), strings.TrimLeft(sent, "0")) {
			return nil
		}
		return fmt.Errorf("its %s is %q, and the payment's is %q", what, got, sent)
	}
	switch {
	case e.Debit:
		return fmt.Errorf("it answers a debit, and %s was a credit", t.Reference)
	case e.Kind == Return && e.Amount != t.Amount:
		return fmt.Errorf("it is for %s, and the payment for %s", e.Amount, t.Amount)
	}
	return cmp.Or(
		differs("identification number", e.Identification, Identification(t.Reference)),
		differs("account number", e.AccountNumber, t.Beneficiary.AccountNumber),
		differs("receiving bank", e.OriginalBank, fmt.Sprintf("%.8s", t.Beneficiary.RoutingNumber)))
}
