package pain001_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/pain001"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

const (
	markup        = `</Nm><![CDATA[ "O'Neil" &amp; <b>Söhne</b> ]]>`
	german, dutch = "DE89370400440532013000", "NL91ABNA0417164300"
)

func among[T any](t *rapid.T, all ...T) T { return rapid.SampledFrom(all).Draw(t, "one") }

func anyText(t *rapid.T) string {
	return among(t, rapid.String().Draw(t, "text"), markup, "株式会社 شركة Ωμέγα", "a\uffffb", strings.Repeat("𝒜", 140), strings.Repeat("щ&", 250), "🙂", "")
}

func anyAddress(t *rapid.T) rail.Address {
	return among(t, rail.Address{}, rail.Address{Street: anyText(t), Building: anyText(t), PostalCode: anyText(t), Town: anyText(t), Region: anyText(t), Country: "CH"})
}

var anyBlock = rapid.Custom(func(t *rapid.T) rail.Block {
	shared := rail.Transfer{
		Reference: "R1", Scheme: among(t, scheme.All...), Purpose: among(t, "", "SALA", "GDDS"), Amount: money.Amount{Currency: among(t, money.Currencies()...)},
		ExecutionDate: time.Unix(rapid.Int64Range(0, 1<<33).Draw(t, "day"), 0).Format(time.DateOnly),
	}
	return rail.Block{ID: "B1", Items: rapid.SliceOfN(rapid.Custom(func(t *rapid.T) rail.Item {
		item := rail.Item{Transfer: shared}
		item.Amount.Minor = among(t, rapid.Int64Range(1, money.MaxMinor).Draw(t, "amount"), money.MaxMinor)
		item.Memo, item.Payer, item.CreditorReference = anyText(t), anyText(t), among(t, "", "RF18539007547034")
		to := among(t, rail.Beneficiary{IBAN: dutch}, rail.Beneficiary{SortCode: "601613", AccountNumber: "31926819"},
			rail.Beneficiary{RoutingNumber: "021000021", AccountNumber: "12345678901234567", Savings: among(t, true, false)})
		to.Name, to.Address, to.BIC = anyText(t), anyAddress(t), among(t, "", "ABNANL2A", "1234NL1OXXX")
		item.Beneficiary = to
		return item
	}), 1, 4).Draw(t, "items")}
})

func TestFilesAreValidAgainstTheSchemas(t *testing.T) {
	t.Parallel()
	for _, version := range []config.Pain001{config.Pain001V09, config.Pain001V03} {
		dir, args := t.TempDir(), []string{"--noout", "--nonet", "--quiet", "--schema", testenv.Data(t, "xsd", string(version)+".xsd")}
		files := rapid.Custom(func(t *rapid.T) []byte {
			from := among(t, config.Debtor{IBAN: german}, config.Debtor{IBAN: german, BIC: "COBADEFFXXX", ID: "A&1"},
				config.Debtor{AccountNumber: "42", RoutingNumber: "021000021", BIC: "CHASUS33", ID: "1234567890"}, config.Debtor{AccountNumber: "31926819", SortCode: "601613"})
			from.Name, from.Address = anyText(t), anyAddress(t)
			var out bytes.Buffer
			require.NoError(t, pain001.Write(&out, config.Files{Version: version, Debtor: from, BasicLatin: new(among(t, true, false))},
				rail.File{ID: "F1", Created: time.Unix(rapid.Int64Range(0, 1<<33).Draw(t, "time"), 0), Blocks: rapid.SliceOfN(anyBlock, 1, 3).Draw(t, "blocks")}))
			return out.Bytes()
		})
		for seed := range 200 {
			args = append(args, filepath.Join(dir, fmt.Sprint(seed, ".xml")))
			require.NoError(t, os.WriteFile(args[len(args)-1], files.Example(seed), 0o600))
		}
		out, err := exec.CommandContext(t.Context(), testenv.Program(t, "xmllint"), args...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
}

var acme = config.Files{Debtor: config.Debtor{Name: "Acme", IBAN: german, ID: "ACME1", Address: rail.Address{Town: "Köln", Country: "DE"}}}

func order(n scheme.Name) rail.Transfer {
	return rail.Transfer{
		Reference: "R1", Scheme: n, ExecutionDate: "2027-01-28", Amount: money.Amount{Minor: 10050, Currency: "EUR"},
		Beneficiary: rail.Beneficiary{Name: "Ada", IBAN: dutch},
	}
}

var indentation = regexp.MustCompile(`\n *`)

// written is a file with a block for each list of transfers, on one line.
func written(t *testing.T, c config.Files, blocks ...[]rail.Transfer) string {
	t.Helper()
	f := rail.File{ID: "F1"}
	for i, transfers := range blocks {
		f.Blocks = append(f.Blocks, rail.Block{ID: fmt.Sprint("B", i)})
		for _, transfer := range transfers {
			f.Blocks[i].Items = append(f.Blocks[i].Items, rail.Item{Transfer: transfer})
		}
	}
	var out strings.Builder
	require.NoError(t, pain001.Write(&out, c, f))
	return indentation.ReplaceAllString(out.String(), "")
}

func TestAFileSaysWhatWasOrdered(t *testing.T) {
	t.Parallel()
	salary, yen := order(scheme.SEPAInstant), order(scheme.International)
	salary.Purpose, salary.CreditorReference, salary.Payer, salary.Beneficiary.BIC = "SALA", "RF18539007547034", "Müller & Söhne", "ABNANL2A"
	yen.Amount, yen.Memo, yen.Beneficiary.Address = money.Amount{Minor: 7, Currency: "JPY"}, "Thanks", rail.Address{Street: "Dam", Building: "1", Town: "Amsterdam", Country: "NL"}
	file := written(t, acme, []rail.Transfer{salary, salary}, []rail.Transfer{yen})
	for _, part := range []string{
		"<NbOfTxs>3</NbOfTxs><CtrlSum>208.00</CtrlSum><InitgPty><Nm>Acme</Nm><Id><OrgId><Othr><Id>ACME1</Id>",
		"<NbOfTxs>2</NbOfTxs><CtrlSum>201.00</CtrlSum><PmtTpInf><SvcLvl><Cd>SEPA</Cd></SvcLvl><LclInstrm><Cd>INST</Cd></LclInstrm><CtgyPurp><Cd>SALA</Cd>",
		"<Dt>2027-01-28</Dt></ReqdExctnDt><Dbtr><Nm>Acme</Nm><PstlAdr><TwnNm>Koln</TwnNm><Ctry>DE</Ctry></PstlAdr></Dbtr>",
		"<ChrgBr>SLEV</ChrgBr>",
		"<UltmtDbtr><Nm>Muller + Sohne</Nm></UltmtDbtr><CdtrAgt><FinInstnId><BICFI>ABNANL2A</BICFI>",
		"<Purp><Cd>SALA</Cd></Purp><RmtInf><Strd><CdtrRefInf><Tp><CdOrPrtry><Cd>SCOR</Cd></CdOrPrtry><Issr>ISO</Issr></Tp><Ref>RF18539007547034</Ref>",
		"<NbOfTxs>1</NbOfTxs><CtrlSum>7</CtrlSum><PmtTpInf><SvcLvl><Cd>NURG</Cd></SvcLvl></PmtTpInf>",
		"<Nm>Ada</Nm><PstlAdr><StrtNm>Dam</StrtNm><BldgNb>1</BldgNb><TwnNm>Amsterdam</TwnNm><Ctry>NL</Ctry>",
		"<RmtInf><Ustrd>Thanks</Ustrd></RmtInf>",
	} {
		assert.Contains(t, file, part)
	}
}

func TestDomesticAccountsAreNamedByTheirClearingSystems(t *testing.T) {
	t.Parallel()
	ach, uk := order(scheme.ACH), order(scheme.UK)
	ach.Beneficiary = rail.Beneficiary{Name: "Ada", RoutingNumber: "021000021", AccountNumber: "42", Savings: true}
	ach.Purpose, ach.CreditorReference, ach.Memo = "SALA", "RF18539007547034", "May"
	uk.Beneficiary = rail.Beneficiary{Name: "Ada", SortCode: "601613", AccountNumber: "31926819"}
	file := written(t, acme, []rail.Transfer{ach}, []rail.Transfer{uk}, []rail.Transfer{order(scheme.Wire)})
	for _, part := range []string{
		"<Cd>NURG</Cd></SvcLvl><LclInstrm><Cd>PPD</Cd>", "<Id>ACME1</Id></Othr></OrgId></Id></Dbtr>", "<Cd>USABA</Cd></ClrSysId><MmbId>021000021</MmbId>",
		"<Id>42</Id></Othr></Id><Tp><Cd>SVGS</Cd>", "<Ustrd>RF18539007547034 May</Ustrd></RmtInf>",
		"<Cd>URNS</Cd>", "<Cd>GBDSC</Cd></ClrSysId><MmbId>601613</MmbId>", "<Cd>URGP</Cd>",
	} {
		assert.Contains(t, file, part)
	}
}

func TestTextStaysTextAndFits(t *testing.T) {
	t.Parallel()
	type texts struct {
		Payer string `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf>UltmtDbtr>Nm"`
		Name  string `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf>Cdtr>Nm"`
		Memo  string `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf>RmtInf>Ustrd"`
	}
	c := acme
	c.BasicLatin = new(false)
	write := func(n scheme.Name, text string) (got texts) {
		transfer := order(n)
		transfer.Payer, transfer.Beneficiary.Name, transfer.Memo = text, text, text
		require.NoError(t, xml.Unmarshal([]byte(written(t, c, []rail.Transfer{transfer})), &got))
		return got
	}
	long := func(n int) string { return strings.Repeat("é", n) }
	assert.Equal(t, texts{markup, markup, markup}, write(scheme.SEPA, markup))
	assert.Equal(t, texts{long(70), long(70), long(70)}, write(scheme.SEPA, long(70)))
	assert.Equal(t, texts{long(67) + "...", long(70), long(140)}, write(scheme.SEPA, long(500)))
	assert.Equal(t, texts{long(137) + "...", long(140), long(140)}, write(scheme.International, long(500)))
}

func TestAFileThatCannotBeWrittenIsAnError(t *testing.T) {
	t.Parallel()
	require.Error(t, pain001.Write(io.Discard, acme, rail.File{Blocks: []rail.Block{{}}}))
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	require.ErrorIs(t, pain001.Write(writer, acme, rail.File{Blocks: []rail.Block{{Items: []rail.Item{{Transfer: order(scheme.SEPA)}}}}}), io.ErrClosedPipe)
}
