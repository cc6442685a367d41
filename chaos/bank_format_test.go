package chaos

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// bankFormat is the language of a bank's files.
type bankFormat interface {
	orders(file []byte) ([]rail.Transfer, error)
	status(id string, of process.Reference, state rail.State) []byte
	notification(id string, entries []bankEntry) []byte
}

// bankEntry is one line of a notification.
type bankEntry struct {
	number string
	sort   entrySort
	parts  []bankBooking
	// summary gives only the sum and the count of the parts.
	summary bool
	// byInstruction quotes an order in another field than the usual one.
	byInstruction bool
}

type entrySort int

const (
	debitEntry entrySort = iota
	feeEntry
	creditEntry
	returnEntry
)

const bankAccount = "NL91ABNA0417164300"

// iso20022 reads pain.001, and writes pain.002 and camt.054, with none of Sluice's own code.
type iso20022 struct{ day string }

func (iso20022) orders(file []byte) (orders []rail.Transfer, err error) {
	var document struct {
		Transfers []struct {
			Reference process.Reference `xml:"PmtId>EndToEndId"`
			Amount    struct {
				Currency money.Currency `xml:"Ccy,attr"`
				Value    string         `xml:",chardata"`
			} `xml:"Amt>InstdAmt"`
		} `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf"`
	}
	if err := xml.Unmarshal(file, &document); err != nil {
		return nil, err
	}
	for _, t := range document.Transfers {
		sum, err := t.Amount.Currency.Parse(t.Amount.Value)
		if err != nil {
			return nil, err
		}
		orders = append(orders, rail.Transfer{Reference: t.Reference, Amount: sum})
	}
	return orders, nil
}

// element nests content in a path of elements. It is empty if the content is.
func element(path string, content ...string) string {
	text := strings.Join(content, "")
	if name, rest, nested := strings.Cut(path, "/"); nested {
		return element(name, element(rest, text))
	} else if text == "" {
		return ""
	}
	return "<" + path + ">" + text + "</" + path + ">"
}

func (f iso20022) document(message, root, id string, content ...string) []byte {
	return fmt.Appendf(nil, `<Document xmlns="urn:iso:std:iso:20022:tech:xsd:%s">%s</Document>`, message,
		element(root, element("GrpHdr", element("MsgId", id), element("CreDtTm", f.day+"T12:00:00")), strings.Join(content, "")))
}

func (f iso20022) status(id string, of process.Reference, state rail.State) []byte {
	status := map[rail.State]string{
		rail.Pending: element("TxSts", "ACSP"), rail.Settled: element("TxSts", "ACSC"),
		rail.Declined: element("TxSts", "RJCT") + element("StsRsnInf/Rsn/Cd", "AC01"),
	}[state]
	return f.document("pain.002.001.10", "CstmrPmtStsRpt", id,
		element("OrgnlGrpInfAndSts", element("OrgnlMsgId", string(of)), element("OrgnlMsgNmId", "pain.001.001.09")),
		element("OrgnlPmtInfAndSts", element("OrgnlPmtInfId", string(of)), element("TxInfAndSts", element("OrgnlEndToEndId", string(of)), status)))
}

func (f iso20022) notification(id string, entries []bankEntry) []byte {
	content := []string{element("Id", id), element("Acct/Id/IBAN", bankAccount)}
	for _, e := range entries {
		content = append(content, f.entry(e))
	}
	return f.document("camt.054.001.08", "BkToCstmrDbtCdtNtfctn", id, element("Ntfctn", content...))
}

func (f iso20022) entry(e bankEntry) string {
	code := map[entrySort][2]string{
		debitEntry: {"ICDT", "XBCT"}, feeEntry: {"ICDT", "CHRG"}, creditEntry: {"RCDT", "XBCT"}, returnEntry: {"ICDT", "RRTN"},
	}[e.sort]
	details := []string{element("Btch/NbOfTxs", fmt.Sprint(len(e.parts)))}
	if !e.summary {
		details = nil
		for _, part := range e.parts {
			details = append(details, isoDetails(e, part))
		}
	}
	return element("Ntry", isoAmount(totalOf(e.parts)), element("Sts/Cd", "BOOK"), element("BookgDt/Dt", f.day), element("AcctSvcrRef", e.number),
		element("BkTxCd/Domn", element("Cd", "PMNT"), element("Fmly", element("Cd", code[0]), element("SubFmlyCd", code[1]))),
		element("NtryDtls", details...))
}

func isoDetails(e bankEntry, part bankBooking) string {
	field, why := "EndToEndId", ""
	if e.byInstruction {
		field = "InstrId"
	}
	if e.sort == returnEntry {
		why = element("RtrInf/Rsn/Cd", "AC04")
	}
	return element("TxDtls", element("Refs", element("AcctSvcrRef", part.number), element(field, part.order)), isoAmount(part.amount),
		element("RltdPties/Dbtr/Pty/Nm", part.sender), element("RmtInf/Ustrd", part.text), why)
}

func isoAmount(sum money.Amount) string {
	direction := "CRDT"
	if sum.Minor < 0 {
		direction, sum.Minor = "DBIT", -sum.Minor
	}
	return fmt.Sprintf(`<Amt Ccy="%s">%s</Amt>`, sum.Currency, sum.Proto().GetValue()) + element("CdtDbtInd", direction)
}
