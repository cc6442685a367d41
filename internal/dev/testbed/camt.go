package testbed

import (
	"cmp"
	"fmt"
	"time"
)

// CamtEntry is a booked line of a camt.053, dated today.
func CamtEntry(value, reference string) string {
	direction := "CRDT"
	if value[0] == '-' {
		direction, value = "DBIT", value[1:]
	}
	return fmt.Sprintf(`<Ntry><Amt Ccy="EUR">%s</Amt><CdtDbtInd>%s</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>%s</Dt></BookgDt>`+
		`<NtryDtls><TxDtls><Refs><EndToEndId>%s</EndToEndId></Refs></TxDtls></NtryDtls></Ntry>`+"\n",
		value, direction, time.Now().UTC().Format(time.DateOnly), cmp.Or(reference, "NOTPROVIDED"))
}

// CamtHead and CamtTail stand around the entries of a statement.
const (
	CamtHead = `<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt><Id>1</Id>
<Acct><Id><IBAN>DE89370400440532013000</IBAN></Id><Ccy>EUR</Ccy></Acct>`
	CamtTail = `</Stmt></BkToCstmrStmt></Document>`
)
