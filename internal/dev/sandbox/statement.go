package sandbox

import (
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// booking is a line of the sandbox's statement.
type booking struct {
	id, reference string
	amount        money.Amount
	at            int64
	pending       bool
}

const selectBookings = `
	SELECT 'T' || rowid, reference, -minor, currency, accepted_at, state = 'pending' FROM transfers WHERE state != 'declined'
	UNION ALL SELECT 'R' || rowid, reference, minor, currency, accepted_at, FALSE FROM transfers WHERE state = 'returned'
	UNION ALL SELECT 'I' || rowid, IIF(reference = '', id, reference), minor, currency, received_at, FALSE FROM incoming
	ORDER BY 5`

// statement issues a camt.053 of all that the sandbox has ever booked, with a statement for each currency.
func (s *Sandbox) statement(w http.ResponseWriter, r *http.Request) {
	now := time.Now().UTC()
	bookings, err := store.All(r.Context(), s.db, func(row store.Row) (b booking, err error) {
		err = row.Scan(&b.id, &b.reference, &b.amount.Minor, &b.amount.Currency, &b.at, &b.pending)
		return b, err
	}, selectBookings)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	// The schema wants at least one statement.
	byCurrency := map[money.Currency][]booking{"EUR": nil}
	for _, b := range bookings {
		byCurrency[b.amount.Currency] = append(byCurrency[b.amount.Currency], b)
	}

	w.Header().Set("Content-Type", "application/xml")
	fmt.Fprintf(w, xml.Header+`<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt>
<GrpHdr><MsgId>SANDBOX-%d</MsgId><CreDtTm>%s</CreDtTm></GrpHdr>`+"\n", now.Unix(), now.Format(time.RFC3339Nano))
	for _, currency := range slices.Sorted(maps.Keys(byCurrency)) {
		writeStatement(w, now, currency, byCurrency[currency])
	}
	fmt.Fprintln(w, `</BkToCstmrStmt></Document>`)
}

func writeStatement(w http.ResponseWriter, now time.Time, currency money.Currency, bookings []booking) {
	opened, closing := now, money.Amount{Currency: currency}
	for _, b := range slices.Backward(bookings) {
		if opened = time.Unix(b.at, 0).UTC(); !b.pending {
			closing.Minor += b.amount.Minor
		}
	}
	const balance = `<Bal><Tp><CdOrPrtry><Cd>%s</Cd></CdOrPrtry></Tp>%s<Dt><Dt>%s</Dt></Dt></Bal>` + "\n"
	fmt.Fprintf(w, `<Stmt><Id>%[1]s-%[2]d</Id><CreDtTm>%[3]s</CreDtTm><Acct><Id><Othr><Id>SANDBOX-%[1]s</Id></Othr></Id><Ccy>%[1]s</Ccy></Acct>`+"\n",
		currency, now.Unix(), now.Format(time.RFC3339Nano))
	fmt.Fprintf(w, balance, "OPBD", amountXML(money.Amount{Currency: currency}), opened.Format(time.DateOnly))
	fmt.Fprintf(w, balance, "CLBD", amountXML(closing), now.Format(time.DateOnly))
	for _, b := range bookings {
		status := "BOOK"
		if b.pending {
			status = "PDNG"
		}
		var reference strings.Builder
		_ = xml.EscapeText(&reference, []byte(b.reference))
		fmt.Fprintf(w, `<Ntry>%s<Sts><Cd>%s</Cd></Sts><BookgDt><Dt>%s</Dt></BookgDt><AcctSvcrRef>%s</AcctSvcrRef><BkTxCd/>`+
			`<NtryDtls><TxDtls><Refs><EndToEndId>%s</EndToEndId></Refs></TxDtls></NtryDtls></Ntry>`+"\n",
			amountXML(b.amount), status, time.Unix(b.at, 0).UTC().Format(time.DateOnly), b.id, &reference)
	}
	fmt.Fprintln(w, `</Stmt>`)
}

func amountXML(a money.Amount) string {
	value, debit := strings.CutPrefix(a.Value(), "-")
	direction := "CRDT"
	if debit {
		direction = "DBIT"
	}
	return fmt.Sprintf(`<Amt Ccy=%q>%s</Amt><CdtDbtInd>%s</CdtDbtInd>`, a.Currency, value, direction)
}
