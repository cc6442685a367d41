package chaos

import (
	"fmt"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// iso20022 writes pain.002, camt.053 and camt.054 for one account, with none of Sluice's own code.
type iso20022 struct{ day, account string }

// The reasons that a bank gives: a wrong number, and a closed account.
const rejectionCode, returnCode = "AC01", "AC04"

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

// isoStatus is the status of one level: "Grp", "PmtInf" or "Tx".
func isoStatus(level string, state rail.State) string {
	return map[rail.State]string{
		rail.Pending: element(level+"Sts", "ACSP"), rail.Settled: element(level+"Sts", "ACSC"),
		rail.Declined: element(level+"Sts", "RJCT") + element("StsRsnInf/Rsn/Cd", rejectionCode),
	}[state]
}

// status reports on the innermost of a path of ids: a file's, a block's in it, and a transfer's in that.
func (f iso20022) status(id string, state rail.State, path ...string) []byte {
	group, block := element("OrgnlMsgId", path[0])+element("OrgnlMsgNmId", "pain.001.001.09"), ""
	switch len(path) {
	case 1:
		group += isoStatus("Grp", state)
	case 2:
		block = element("OrgnlPmtInfId", path[1]) + isoStatus("PmtInf", state)
	default:
		block = element("OrgnlPmtInfId", path[1]) + element("TxInfAndSts", element("OrgnlEndToEndId", path[2]), isoStatus("Tx", state))
	}
	return f.document("pain.002.001.10", "CstmrPmtStsRpt", id, element("OrgnlGrpInfAndSts", group), element("OrgnlPmtInfAndSts", block))
}

func (f iso20022) notification(id string, entries ...bankEntry) []byte {
	return f.document("camt.054.001.08", "BkToCstmrDbtCdtNtfctn", id,
		element("Ntfctn", element("Id", id), element("Acct/Id/IBAN", f.account), f.entries(entries)))
}

func (f iso20022) statement(s bankStatement) []byte {
	balance := func(code string, sum money.Amount) string {
		return element("Bal", element("Tp/CdOrPrtry/Cd", code), isoAmount(sum), element("Dt/Dt", f.day))
	}
	id := fmt.Sprint("S", s.number)
	return f.document("camt.053.001.08", "BkToCstmrStmt", id, element("Stmt",
		element("Id", id), element("ElctrncSeqNb", fmt.Sprint(s.number)),
		element("FrToDt", element("FrDtTm", s.from.Format(time.RFC3339Nano)), element("ToDtTm", s.to.Format(time.RFC3339Nano))),
		element("Acct/Id/IBAN", f.account), balance("OPBD", s.opening), balance("CLBD", s.closing), f.entries(s.entries)))
}

func (f iso20022) entries(all []bankEntry) (text string) {
	for _, e := range all {
		text += f.entry(e)
	}
	return text
}

func (f iso20022) entry(e bankEntry) string {
	code := map[entrySort][2]string{
		debitEntry: {"ICDT", "XBCT"}, feeEntry: {"ICDT", "CHRG"}, creditEntry: {"RCDT", "XBCT"}, returnEntry: {"ICDT", "RRTN"},
	}[e.sort]
	details := []string{element("Btch", element("PmtInfId", e.block), element("NbOfTxs", fmt.Sprint(len(e.parts))))}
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
		why = element("RtrInf/Rsn/Cd", returnCode)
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
