package sandbox

import (
	"bytes"
	"fmt"
	"strings"
)

// bai2 writes a statement as one group of one account. Each trailer has the sum of the amounts and the count of the records.
func bai2(r report) []byte {
	var file bytes.Buffer
	bank, day, clock := r.Account.RoutingNumber, r.Created.Format("060102"), r.Created.Format("1504")
	fmt.Fprintf(&file, "01,%s,%s,%s,%s,%s,,,2/\n", bank, r.Account.ID, day, clock, strings.TrimLeft(r.ID, "SBX0"))
	fmt.Fprintf(&file, "02,%s,%s,1,%s,,%s,2/\n", r.Account.ID, bank, strings.ReplaceAll(r.Opened(), "-", "")[2:], r.Opening.Currency)
	fmt.Fprintf(&file, "03,%s,%s,010,%d,,,015,%d,,/\n", r.Account.AccountNumber, r.Opening.Currency, r.Opening.Minor, r.Closing().Minor)
	total := r.Opening.Minor + r.Closing().Minor
	for _, e := range r.Entries {
		amount, part := max(e.Total().Minor, -e.Total().Minor), e.Parts[0]
		total += amount
		var text string
		switch {
		case e.Sort.BAI == received.BAI:
			text = fmt.Sprintf("ORG=%s OBI=%s", part.Sender.Name, part.Remittance)
		case part.Code != "":
			text = "RETURN " + part.Code
		case e.SumOnly:
			text, part.Reference = "SETTLEMENT OF BATCH "+e.Batch, ""
		case e.Sort.BAI == paidACH.BAI:
			text = "TRACE " + part.ID
		}
		fmt.Fprintf(&file, "16,%d,%d,Z,%s,%s,%s\n", e.Sort.BAI, amount, e.Number, part.Reference, strings.Join(strings.Fields(text), " "))
	}
	n := len(r.Entries)
	fmt.Fprintf(&file, "49,%[1]d,%[2]d/\n98,%[1]d,1,%[3]d/\n99,%[1]d,1,%[4]d/\n", total, n+2, n+4, n+6)
	return file.Bytes()
}
