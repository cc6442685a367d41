package statement_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

const camtPayment = `<Ntry><Amt Ccy="EUR">12.500</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts>
<BookgDt><DtTm>2026-03-01T00:30:00+02:00</DtTm></BookgDt><ValDt><Dt>2026-03-02</Dt></ValDt><AcctSvcrRef>B1</AcctSvcrRef>
<BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>ICDT</Cd><SubFmlyCd>ESCT</SubFmlyCd></Fmly></Domn></BkTxCd>
<NtryDtls><TxDtls><Refs><EndToEndId>PAY-1</EndToEndId></Refs><RltdPties><Cdtr><Pty><Nm>Müller</Nm></Pty></Cdtr></RltdPties>
<RmtInf><Ustrd>Rent &amp; heat</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
`

var camtFile = camtOf(camtPayment + `<Ntry><Amt Ccy="EUR">3</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts>
<ValDt><Dt>2026-03-03</Dt></ValDt><NtryDtls>
<TxDtls><Refs><EndToEndId>PAY-2</EndToEndId></Refs><Amt Ccy="EUR">1</Amt><RtrInf><Rsn><Cd>AC01</Cd></Rsn></RtrInf></TxDtls>
<TxDtls><Refs><EndToEndId>NOTPROVIDED</EndToEndId></Refs><AmtDtls><TxAmt><Amt Ccy="EUR">2</Amt></TxAmt></AmtDtls></TxDtls>
</NtryDtls></Ntry><Ntry><Amt Ccy="EUR">.5</Amt><CdtDbtInd>DBIT</CdtDbtInd><RvslInd>true</RvslInd><Sts>PDNG</Sts></Ntry>`)

func camtOf(entries string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<Document><BkToCstmrStmt><GrpHdr><CreDtTm>2026-03-04T10:00:00</CreDtTm></GrpHdr><Stmt><Id>S1</Id><Acct><Id><IBAN>DE1</IBAN></Id></Acct>
<Bal><Tp><CdOrPrtry><Cd>PRCD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">5</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">4.50</Amt><CdtDbtInd>DBIT</CdtDbtInd></Bal>
` + entries + "</Stmt></BkToCstmrStmt></Document>\n"
}

func euros(cents int64) money.Amount { return money.Amount{Minor: cents, Currency: "EUR"} }

func TestCamtEntries(t *testing.T) {
	t.Parallel()
	got := mustRead(t, camtFile, statement.Options{})
	require.Equal(t, []string{"2026-03-01 -12.50 EUR PAY-1", "2026-03-03 3.00 EUR", "2026-03-04 -0.50 EUR"}, got.summary())
	assert.Equal(t, statement.Detail{Reference: "PAY-1", BankReference: "B1", Counterparty: "Müller", Text: "Rent & heat"}, got.lines[0].Detail)
	assert.Equal(t, []statement.Part{
		{Amount: euros(100), Detail: statement.Detail{Reference: "PAY-2", Reversal: true, ReturnCode: "AC01"}}, {Amount: euros(200)},
	}, got.lines[1].Parts)
	last := got.lines[2]
	assert.Equal(t, []bool{true, true, true}, []bool{last.Pending, last.Reversal, last.Undated})

	var tally statement.Tally
	for _, line := range got.lines {
		tally.Add(got.statements[0], line)
	}
	addsUp, _ := tally.AddsUp(got.statements[0])
	assert.True(t, addsUp, "without the pending entry")
}

func TestCamtInOtherClothes(t *testing.T) {
	t.Parallel()
	want := mustRead(t, camtFile, statement.Options{}).lines
	for _, text := range []string{
		regexp.MustCompile(`<(/?)(\w)`).ReplaceAllString(camtFile, "<${1}c:$2"),
		strings.NewReplacer("<Document>", "<Envelope><AppHdr/><Document>", "</Document>", "</Document></Envelope>").Replace(camtFile),
		strings.NewReplacer("UTF-8", "ISO-8859-1", "ü", "\xfc").Replace(camtFile),
		strings.NewReplacer("BkToCstmrStmt", "BkToCstmrAcctRpt", "Stmt>", "Rpt>").Replace(camtFile),
		strings.Replace(camtFile, "PAY-1", " <![CDATA[PAY]]><!-- -->-1 ", 1),
	} {
		assert.Equal(t, want, mustRead(t, text, statement.Options{}).lines)
	}
}

func TestCamtFaults(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"12.500", "12.505", `line 5: the amount "12.505" has too many decimals`},
		{"12.500", "12,50", `line 5: the amount "12,50"`},
		{"12.500", "-12.50", `line 5: the amount "-12.50"`},
		{`EUR">12`, `EUX">12`, `line 5: the currency "EUX"`},
		{"<CdtDbtInd>DBIT</CdtDbtInd><Sts>", "<Sts>", "line 5: the amount's <CdtDbtInd>"},
		{"2026-03-02", "2026-02-30", `line 6: "2026-02-30" is not a date`},
		{"</Refs>", "</Ref>", "line 8: </Ref> does not close"},
		{"ü", "\xfc", "line 8: the XML is not well formed"},
		{"</Stmt></BkToCstmrStmt></Document>", "", "the file ends inside <Stmt>"},
		{"<IBAN>DE1</IBAN>", "", "has no account"},
		{"UTF-8", "runes", `"runes" is not a known encoding`},
	} {
		assertUnreadable(t, faultOf(strings.Replace(camtFile, c[0], c[1], 1)), c[2])
	}
	assertUnreadable(t, faultOf("<Document><CstmrPmtStsRpt/></Document>"), "not camt")
}

func TestACamtWithoutAPeriodEndsWithItsClosingBalance(t *testing.T) {
	t.Parallel()
	dated := strings.Replace(camtOf(""), "DBIT</CdtDbtInd>", "DBIT</CdtDbtInd><Dt><Dt>2026-03-03</Dt></Dt>", 1)
	withPeriod := strings.Replace(dated, "<Acct>", "<FrToDt><ToDtTm>2026-03-02T23:59:59</ToDtTm></FrToDt><Acct>", 1)
	assert.Equal(t, 3, mustRead(t, dated, statement.Options{}).statements[0].To.Day())
	assert.Equal(t, 2, mustRead(t, withPeriod, statement.Options{}).statements[0].To.Day())
}

func TestAWithdrawnCurrencyKeepsItsDecimals(t *testing.T) {
	t.Parallel()
	got := mustRead(t, strings.ReplaceAll(camtOf(camtPayment), "EUR", "HRK"), statement.Options{})
	assert.Equal(t, []string{"2026-03-01 -12.50 HRK PAY-1"}, got.summary())
}
