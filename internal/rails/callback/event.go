// Package callback is the form of the events that partners report.
package callback

import (
	"encoding/json"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Type says what happened.
type Type string

// The types that Sluice knows.
const (
	TransferSettled    Type = "transfer.settled"
	TransferDeclined   Type = "transfer.declined"
	TransferNoted      Type = "transfer.noted"
	TransferReceived   Type = "transfer.received"
	TransferReturned   Type = "transfer.returned"
	VerificationPassed Type = "verification.passed"
	VerificationFailed Type = "verification.failed"
	VerificationReview Type = "verification.review"
)

// Event is a callback's body. Data is read only for a known type: others may shape it as they like.
type Event struct {
	Type Type            `json:"type"`
	Data json.RawMessage `json:"data"`
}

// Data is the content of an event of a known type.
type Data struct {
	Reference process.Reference `json:"reference,omitempty"`
	Amount    money.Amount      `json:"amount,omitzero"`
	// ID is the partner's own id for money that it received or that came back.
	ID string `json:"id,omitempty"`
	// Org and Account are where received money is addressed.
	Org     process.Org       `json:"org,omitempty"`
	Account process.AccountID `json:"account,omitempty"`
	Sender  Sender            `json:"sender,omitzero"`
	// UltimateDebtor and UltimateCreditor are those for whom it was sent and received.
	UltimateDebtor   Party `json:"ultimateDebtor,omitzero"`
	UltimateCreditor Party `json:"ultimateCreditor,omitzero"`
	// Remittance is the sender's message, which may have several lines.
	Remittance      string `json:"remittance,omitempty"`
	SenderReference string `json:"senderReference,omitempty"`
	// Reason is the partner's own explanation.
	Reason string `json:"reason,omitempty"`
	// Code is the scheme's for a decline, a return or a change, such as AC04, R02 or C01.
	Code string `json:"code,omitempty"`
	// Change goes with a note that asks for other details from now on.
	Change Change `json:"change,omitzero"`

	// Only a bank's files give the rest.

	// Others are the parties beside the sender, each with its role.
	Others []Party `json:"-"`
	// Resembles is the ID of earlier money that this may be.
	Resembles string `json:"-"`
	// Replaces has the IDs under which vaguer reports told of this money, oldest first.
	Replaces []string `json:"-"`
}

// Party has a part in received money. Only a bank's files give Role and Residence.
type Party struct {
	Role      string `json:"-"`
	Name      string `json:"name"`
	Address   string `json:"address,omitempty"`
	Country   string `json:"country,omitempty"`
	Residence string `json:"-"`
	IBAN      string `json:"iban,omitempty"`
	BIC       string `json:"bic,omitempty"`
}

// Sender is the party that sent it.
type Sender = Party

// Change is the details that a beneficiary's bank has corrected. The others are empty.
type Change struct {
	RoutingNumber string `json:"routingNumber,omitempty"`
	AccountNumber string `json:"accountNumber,omitempty"`
	// AccountType is "checking" or "savings".
	AccountType string `json:"accountType,omitempty"`
}

// Encode writes a callback's body.
func Encode(t Type, data Data) ([]byte, error) {
	raw, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	return json.Marshal(Event{Type: t, Data: raw})
}
