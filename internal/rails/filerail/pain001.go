package filerail

import (
	"encoding/xml"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// notProvided is ISO 20022's word for an id that is required, and not known.
const notProvided = "NOTPROVIDED"

// element is a piece of a message. One with nothing in it is left out, as the schemas demand.
type element struct {
	XMLName   xml.Name
	Namespace string `xml:"xmlns,attr,omitempty"`
	Currency  string `xml:"Ccy,attr,omitempty"`
	Text      string `xml:",chardata"`
	Children  []*element
}

func leaf(name, text string) *element {
	if text == "" {
		return nil
	}
	return &element{XMLName: xml.Name{Local: name}, Text: text}
}

func branch(name string, children ...*element) *element {
	for _, child := range children {
		if child != nil {
			return &element{XMLName: xml.Name{Local: name}, Children: children}
		}
	}
	return nil
}

// initiation writes a pain.001 of one payment. Its reference names the message and the payment block
// too, so that the bank's word on either finds the payment.
func initiation(c config.Files, t rail.Transfer, now time.Time) ([]byte, error) {
	s, reference, now := schemeOf(c, t), string(t.Reference), now.UTC()
	day, bic := branch("ReqdExctnDt", leaf("Dt", now.Format(time.DateOnly))), leaf("BICFI", c.Debtor.BIC)
	if c.Version == config.Pain001V03 {
		day, bic = leaf("ReqdExctnDt", now.Format(time.DateOnly)), leaf("BIC", c.Debtor.BIC)
	}
	debtorBank := branch("FinInstnId", bic, routing(c.Debtor.RoutingNumber))
	if debtorBank == nil {
		debtorBank = branch("FinInstnId", branch("Othr", leaf("Id", notProvided)))
	}
	debtor, count, sum := leaf("Nm", s.name(c.Debtor.Name)), leaf("NbOfTxs", "1"), leaf("CtrlSum", t.Amount.Value())

	document := branch("Document", branch("CstmrCdtTrfInitn",
		branch("GrpHdr", leaf("MsgId", reference), leaf("CreDtTm", now.Format(time.RFC3339)), count, sum, branch("InitgPty", debtor)),
		branch("PmtInf",
			leaf("PmtInfId", reference), leaf("PmtMtd", "TRF"),
			// A batch booking may lose the EndToEndId on its way to the statement.
			leaf("BtchBookg", "false"),
			count, sum,
			branch("PmtTpInf", branch("SvcLvl", leaf("Cd", s.serviceLevel))),
			day,
			branch("Dbtr", debtor),
			branch("DbtrAcct", accountID(c.Debtor.IBAN, c.Debtor.AccountNumber)),
			branch("DbtrAgt", debtorBank),
			leaf("ChrgBr", s.charges),
			transaction(s, t),
		),
	))
	document.Namespace = "urn:iso:std:iso:20022:tech:xsd:" + string(c.Version)
	body, err := xml.MarshalIndent(document, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}

func transaction(s scheme, t rail.Transfer) *element {
	amount, to := leaf("InstdAmt", t.Amount.Value()), t.Beneficiary
	amount.Currency = string(t.Amount.Currency)
	return branch("CdtTrfTxInf",
		branch("PmtId", leaf("InstrId", string(t.Reference)), leaf("EndToEndId", string(t.Reference))),
		branch("Amt", amount),
		branch("CdtrAgt", branch("FinInstnId", routing(to.RoutingNumber))),
		branch("Cdtr", leaf("Nm", s.name(to.Name))),
		branch("CdtrAcct", accountID(to.IBAN, to.AccountNumber)),
		branch("RmtInf", leaf("Ustrd", s.text(t.Memo, maxText))),
	)
}

func accountID(iban, number string) *element {
	return branch("Id", leaf("IBAN", iban), branch("Othr", leaf("Id", number)))
}

func routing(number string) *element {
	if number == "" {
		return nil
	}
	return branch("ClrSysMmbId", branch("ClrSysId", leaf("Cd", "USABA")), leaf("MmbId", number))
}
