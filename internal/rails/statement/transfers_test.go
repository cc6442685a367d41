package statement_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

const order = "SL06GHPRM6F5RUN6ESB7A0VH5QCC"

func el(path string, content ...string) string {
	name, rest, nested := strings.Cut(path, "/")
	inner := strings.Join(content, "")
	if nested {
		inner = el(rest, inner)
	}
	if name == "Amt" || name == "TtlChrgsAndTaxAmt" {
		return fmt.Sprintf(`<%s Ccy="EUR">%s</%[1]s>`, name, inner)
	}
	return fmt.Sprintf("<%s>%s</%[1]s>", name, inner)
}

func TestTransfersTellPaymentsFromFeesAndCharges(t *testing.T) {
	t.Parallel()
	booked := func(direction string) func(string, ...string) string {
		return func(value string, more ...string) string {
			return el("Ntry", append(more, el("Amt", value), el("CdtDbtInd", direction))...)
		}
	}
	debit, credit := booked("DBIT"), booked("CRDT")
	tx := func(content ...string) string { return el("NtryDtls/TxDtls", content...) }
	charge := func(included string) string { return el("Chrgs/Rcrd", el("Amt", "2"), el("ChrgInclInd", included)) }
	ours, ordered, fee := el("Refs/EndToEndId", order), el("AmtDtls/InstdAmt/Amt", "10"), el("BkTxCd/Domn/Fmly/SubFmlyCd", "CHRG")
	for entry, want := range map[string]string{
		debit("2", fee, tx(ours)):                                                                  "-2.00 fee",
		debit("2", el("BkTxCd/Prtry/Cd", "NCHG+808"), tx(ours)):                                    "-2.00 fee",
		debit("2", tx(ours, charge("true"))):                                                       "-2.00 fee",
		debit("12", tx(ours, charge("true"))):                                                      "-10.00 ours, -2.00 fee",
		debit("12", charge("true"), tx(ours)):                                                      "-10.00 ours, -2.00 fee",
		debit("12", tx(ours, ordered, el("Chrgs/Amt", "2"))):                                       "-10.00 ours, -2.00 fee",
		debit("12", tx(ours, el("Amt", "12"), charge("true"))):                                     "-10.00 ours, -2.00 fee",
		debit("10", tx(ours, ordered, charge("true"))):                                             "-10.00 ours",
		debit("12", tx(ours, ordered, charge("false"))):                                            "-12.00 ours",
		debit("12", tx(ours, el("Chrgs/Amt", "2"))):                                                "-12.00 ours",
		debit("10", tx(el("Refs/InstrId", strings.ToLower(order)))):                                "-10.00 ours",
		debit("10", tx(el("Refs", el("EndToEndId", "x"), el("InstrId", "y"), el("MsgId", order)))): "-10.00 ours",
		debit("10", el("NtryDtls/Btch/MsgId", order)):                                              "-10.00 ours",
		credit("10", el("RvslInd", "true"), tx(el("Refs/PmtInfId", order))):                        "10.00 ours",
		credit("10", tx(el("Refs/InstrId", order))):                                                "10.00",
		credit("8", tx(ours, ordered, charge("true"))):                                             "8.00 ours",

		debit("12", tx(ours, el("Amt", "10")), tx(ours, fee, el("Amt", "2"))):                  "-10.00 ours, -2.00 fee",
		debit("13", tx(ours, ordered, charge("true")), tx(el("Amt", "1"))):                     "-10.00 ours, -1.00, -2.00 fee",
		debit("13", tx(ours, ordered, el("Amt", "12"), charge("true")), tx(el("Amt", "1"))):    "-10.00 ours, -1.00, -2.00 fee",
		debit("13", el("Chrgs/TtlChrgsAndTaxAmt", "2"), tx(ours, ordered), tx(el("Amt", "1"))): "-10.00 ours, -1.00, -2.00 fee",
		credit("9", tx(ordered, charge("true")), tx(el("Amt", "1"))):                           "8.00, 1.00",
	} {
		parts, addUp := mustRead(t, camtOf(entry), statement.Options{}).lines[0].Transfers()
		var got []string
		for _, part := range parts {
			words := part.Amount.Value()
			if part.Reference == order {
				words += " ours"
			}
			if part.Fee {
				words += " fee"
			}
			got = append(got, words)
		}
		assert.Equal(t, want, strings.Join(got, ", "), entry)
		assert.True(t, addUp, entry)
	}
}
