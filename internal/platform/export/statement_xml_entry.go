package export

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

type camtEntry struct {
	Number string `xml:"NtryRef"`
	camtSum
	Status    string       `xml:"Sts>Cd"`
	Booked    string       `xml:"BookgDt>Dt"`
	Valued    string       `xml:"ValDt>Dt"`
	Reference string       `xml:"AcctSvcrRef"`
	Domain    *camtDomain  `xml:"BkTxCd>Domn"`
	Kind      string       `xml:"BkTxCd>Prtry>Cd"`
	Transfer  camtTransfer `xml:"NtryDtls>TxDtls"`
}

type camtDomain struct {
	Code      string `xml:"Cd"`
	Family    string `xml:"Fmly>Cd"`
	SubFamily string `xml:"Fmly>SubFmlyCd"`
}

type camtTransfer struct {
	Process  string `xml:"Refs>InstrId,omitempty"`
	EndToEnd string `xml:"Refs>EndToEndId"`
	camtSum
	Parties    *camtParties `xml:"RltdPties"`
	Remittance []string     `xml:"RmtInf>Ustrd"`
}

type camtParties struct {
	Debtor          *camtParty   `xml:"Dbtr"`
	DebtorAccount   *camtAccount `xml:"DbtrAcct"`
	Creditor        *camtParty   `xml:"Cdtr"`
	CreditorAccount *camtAccount `xml:"CdtrAcct"`
}

type camtParty struct {
	Name string `xml:"Pty>Nm"`
}

type camtAccount struct {
	IBAN  string  `xml:"Id>IBAN,omitempty"`
	Other *string `xml:"Id>Othr>Id"`
}

// subFamilies are the bank transaction codes of the entries that are transfers.
var subFamilies = map[pb.EntryKind]string{
	pb.EntryKind_ENTRY_KIND_POST: "OTHR", pb.EntryKind_ENTRY_KIND_PAY_IN: "OTHR",
	pb.EntryKind_ENTRY_KIND_TRANSFER: "BOOK", pb.EntryKind_ENTRY_KIND_RETURN: "RRTN",
}

func entryOf(l *pb.StatementLine) camtEntry {
	sum, day := sumOf(l.GetAmount()), l.GetTime().AsTime().Format(time.DateOnly)
	e := camtEntry{
		Number: count(l.GetNumber()), camtSum: sum, Status: "BOOK", Booked: day, Valued: day, Reference: count(l.GetNumber()),
		Kind:     strings.TrimPrefix(l.GetKind().String(), "ENTRY_KIND_"),
		Transfer: camtTransfer{EndToEnd: cmp.Or(l.GetReference(), "NOTPROVIDED"), camtSum: sum, Remittance: wrap(l.GetDescription(), 140)},
	}
	// Part of an id could be another's.
	if len(l.GetProcessId()) <= 35 {
		e.Transfer.Process = l.GetProcessId()
	}
	party, account := partyOf(l)
	// The parties of a return keep the roles that they had in the payment.
	family, parties := "RCDT", camtParties{Debtor: party, DebtorAccount: account}
	if (sum.Direction == debit) != (l.GetKind() == pb.EntryKind_ENTRY_KIND_RETURN) {
		family, parties = "ICDT", camtParties{Creditor: party, CreditorAccount: account}
	}
	if parties != (camtParties{}) {
		e.Transfer.Parties = &parties
	}
	if subFamily, ok := subFamilies[l.GetKind()]; ok {
		e.Domain = &camtDomain{"PMNT", family, subFamily}
	}
	return e
}

var ibanForm = regexp.MustCompile(`^[A-Z]{2}[0-9]{2}[a-zA-Z0-9]{1,30}$`)

func partyOf(l *pb.StatementLine) (party *camtParty, account *camtAccount) {
	if name := clip(l.GetCounterparty(), 140); name != "" {
		party = &camtParty{name}
	}
	switch number := l.GetCounterpartyAccount(); {
	case ibanForm.MatchString(number):
		account = &camtAccount{IBAN: number}
	case number != "":
		account = &camtAccount{Other: new(clip(number, 34))}
	}
	return party, account
}

// wrap cuts a text into lines, between words where it can.
func wrap(text string, letters int) (lines []string) {
	for text = strings.TrimSpace(text); text != ""; {
		line := fmt.Sprintf("%.*s", letters, text)
		if space := strings.LastIndexByte(text[:min(len(text), len(line)+1)], ' '); space > 0 && line != text {
			line = text[:space]
		}
		lines, text = append(lines, line), strings.TrimSpace(text[len(line):])
	}
	return lines
}
