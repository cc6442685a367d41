package filerail

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

func pain002(group, rest string) string {
	return `<Document><CstmrPmtStsRpt><OrgnlGrpInfAndSts><OrgnlMsgId>` + ours + `</OrgnlMsgId>` + group + `</OrgnlGrpInfAndSts>` +
		rest + `</CstmrPmtStsRpt></Document>`
}

func tag(name string, content ...string) string {
	return "<" + name + ">" + strings.Join(content, "") + "</" + name + ">"
}

func because(code string) string { return tag("StsRsnInf", tag("Rsn", tag("Cd", code))) }

func read(content []byte, account string) ([]notice, error) {
	said, err := readNews(bytes.NewReader(content), int64(len(content)), is(account))
	return said.notices, err
}

func is(account string) func(string) bool {
	return func(written string) bool { return strings.ReplaceAll(written, " ", "") == account }
}

func meaning(t *testing.T, content []byte, account string) string {
	t.Helper()
	all, err := read(content, account)
	require.NoError(t, err)
	var words []string
	for _, n := range all {
		switch kind := strings.TrimPrefix(string(n.kind), "transfer."); {
		case n.has(theRest):
		case n.doubt != "":
			words = append(words, "doubt "+string(n.reference))
		case kind == "":
			words = append(words, "nothing "+string(n.reference))
		case n.amount.Minor != 0:
			words = append(words, fmt.Sprint(kind, " ", n.reference, " ", n.amount))
		default:
			words = append(words, kind+" "+string(n.reference))
		}
	}
	return strings.Join(words, ", ")
}

func TestEveryStatusSampleHasItsMeaning(t *testing.T) {
	t.Parallel()
	for pattern, want := range map[string]string{
		"pain002/*credit_accepted*":      "nothing 0000000000000108",
		"pain002/*debit_accepted*":       "nothing DD1-1, nothing DD1-2, nothing DD1-3",
		"pain002/*transaction_rejected*": "doubt SANITY-10-1-12-1-21, doubt EXAMPLE01234567, doubt EXAMPLE012345678",
		"pain002/*v3_accepted*":          "nothing GSDGFKFLURAHB",
		"pain002/*group_accepted*":       "nothing CLIENT NAME_2023-09-06:04",
		"pain002/*group_reject*":         "doubt MSGID-PS-TEST-0708-01",
		"pain002/*payment_reject*":       "declined PMTINFID-COM-SCE25-1707-01",
		"pain002/*chdd*":                 "nothing PMTINFID-CHDD-1",
		"pain002/*p_0_0_0*":              "nothing MSGID-001",
		"pain002/*1109800799*":           "declined ENDTOENDID-006-01-01",
		"pain002/*1110097605*":           "declined ENDTOENDID-001-03-04",
		"pacs002/*outgoing*":             "settled SCENARIO01ETOEID001",
		"pacs002/*message-pacs002*":      "nothing SCENARIO01ETOEID001",
		"pacs002/queryfarm*":             "declined E2E-REF-001",
	} {
		assert.Equal(t, want, meaning(t, sample(t, pattern), ""), pattern)
	}
}

func sample(t *testing.T, pattern string) []byte {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(testenv.Data(t), pattern))
	require.NoError(t, err)
	require.Len(t, files, 1, pattern)
	content, err := os.ReadFile(files[0])
	require.NoError(t, err)
	return content
}

func TestNotificationSamplesHaveTheirMeaning(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "returned ENDTOENDID-004-01-01 400.00 CHF", meaning(t, sample(t, "camt054/moov_200519*"), "CH2909000000250094239"))
	assert.Equal(t, "returned ENDTOENDID-001-03-04 500.00 CHF", meaning(t, sample(t, "camt054/moov_camt*"), "CH5109000000250092291"))
	assert.Equal(t, "received  111.00 CHF, received  2.00 CHF", meaning(t, sample(t, "camt054/dvbern*"), "CH160077401231234567"))
	assert.Equal(t, "doubt ", meaning(t, sample(t, "camt054/dvbern*"), ourIBAN))
}

func TestTheInnermostStatusDecides(t *testing.T) {
	t.Parallel()
	rejected := tag("GrpSts", "RJCT")
	block := func(content ...string) string { return tag("OrgnlPmtInfAndSts", content...) }
	tx := func(content ...string) string { return block(tag("TxInfAndSts", content...)) }
	settled := func(value string) string {
		return tx(tag("TxSts", "ACSC"), tag("OrgnlTxRef", tag("Amt", `<InstdAmt Ccy="EUR">`+value+`</InstdAmt>`)))
	}
	for file, want := range map[string]string{
		pain002(rejected, ""): "declined REF",
		pain002(rejected, block(tag("OrgnlPmtInfId", "NOTPROVIDED"))):     "declined REF",
		pain002(rejected, tx(tag("OrgnlEndToEndId", "other"))):            "declined OTHER",
		pain002(rejected, block(tag("PmtInfSts", "ACSP"))):                "nothing REF",
		pain002(rejected, tx(tag("TxSts", "ACCC"))):                       "settled REF",
		pain002(rejected+because("DU01"), tx(tag("TxSts", "RJCT"))):       "doubt REF",
		pain002("", tx(tag("TxSts", "RJCT"), because("AM05"))):            "doubt REF",
		pain002(tag("GrpSts", "ACSC"), tx(tag("TxSts", "RJCT"))):          "declined REF",
		pain002(tag("GrpSts", "ACSC"), tx(tag("TxSts", "PDNG"))):          "nothing REF",
		pain002(tag("GrpSts", "CANC"), ""):                                "doubt REF",
		pain002(tag("OrgnlMsgNmId", "pacs.004.001.09")+rejected, ""):      "doubt REF",
		pain002("", settled("99.5000")):                                   "settled REF 99.50 EUR",
		pain002("", settled("99.505")):                                    "doubt REF",
		tag("Envelope", pain002(rejected, ""), pain002("", settled("1"))): "declined REF, settled REF 1.00 EUR",
	} {
		assert.Equal(t, strings.ReplaceAll(want, "REF", ours), meaning(t, []byte(file), ""), file)
	}
}

func TestAPayeeCheckIsANoteInPlainWords(t *testing.T) {
	t.Parallel()
	for status, words := range map[string]string{
		"RCVC": "name matches", "RVMC": "is close", "RVNM": "does not match", "RVNA": "could not be checked", "RVCM": "mismatch", "RVNC": "not finished",
	} {
		told := tag("StsRsnInf", tag("AddtlInf", "Ada King"))
		for _, file := range []string{
			pain002(tag("GrpSts", status)+told, ""),
			pain002(tag("GrpSts", "RVCM"), tag("OrgnlPmtInfAndSts", tag("TxInfAndSts", tag("TxSts", status), told))),
		} {
			b := newBank(t)
			b.send(file)
			require.Len(t, b.taken, 1, file)
			assert.EqualValues(t, "transfer.noted", b.taken[0].Type)
			assert.Regexp(t, "^Payee check: .*"+words+".* Ada King$", b.taken[0].Reason)
			assert.Empty(t, b.notes())
		}
	}
}

func TestAReportReadsTheSameInAnyDeclaredEncoding(t *testing.T) {
	t.Parallel()
	for name, e := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8BOM, "UTF-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "ISO-8859-1": charmap.ISO8859_1,
	} {
		file := `<?xml version="1.0" encoding="` + name + `"?>` + pain002(tag("GrpSts", "RJCT")+tag("StsRsnInf", tag("AddtlInf", "ungültig")), "")
		content, err := e.NewEncoder().Bytes([]byte(file))
		require.NoError(t, err)
		all, err := read(content, "")
		require.NoError(t, err, name)
		assert.Equal(t, "ungültig", all[0].reason, name)
	}
}

func TestNoBeginningOfAFileIsRead(t *testing.T) {
	t.Parallel()
	for _, file := range []string{pain002(tag("GrpSts", "ACSC"), ""), camt054("n", entry("DBIT", "1", "b", detail(ours, "")))} {
		for end := range len(file) {
			_, err := read([]byte(file[:end]), ourIBAN)
			require.Error(t, err, file[:end])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(pain002(tag("GrpSts", "RJCT")+because("AC01"), tag("OrgnlPmtInfAndSts", tag("TxInfAndSts", tag("TxSts", "ACSC")))))
	f.Add(camt054("n", entry("DBIT", "1", "a", detail(ours, "")), entry("CRDT", "2", "", detail("", "acme/eur"))))
	f.Fuzz(func(t *testing.T, file string) {
		all, err := read([]byte(file), ourIBAN)
		if err != nil {
			require.Empty(t, all)
		}
		for _, n := range all {
			if n.kind != "" && n.doubt == "" {
				require.GreaterOrEqual(t, n.amount.Minor, int64(0))
			}
		}
	})
}
