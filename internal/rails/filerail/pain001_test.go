package filerail

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

const markup = `</Nm><![CDATA[ "O'Neil" &amp; <b>Söhne</b> ]]>`

func awkwardTransfers() (all []rail.Transfer) {
	texts := []string{markup, "Ada 🙂", "株式会社 شركة Ωμέγα", "a\uffffb", strings.Repeat("𝒜", 140), strings.Repeat("щ&", 250), "🙂"}
	for _, to := range []rail.Beneficiary{{IBAN: "NL91ABNA0417164300"}, {RoutingNumber: "021000021", AccountNumber: "12345678901234567"}} {
		for _, text := range texts {
			to.Name = text
			all = append(all, rail.Transfer{Reference: ours, Amount: euros(1), Beneficiary: to, Memo: text})
		}
		for _, currency := range []money.Currency{"JPY", "USD", "KWD", "CLF"} {
			for _, minor := range []int64{1, money.MaxMinor} {
				all = append(all, rail.Transfer{Reference: ours, Amount: money.Amount{Minor: minor, Currency: currency}, Beneficiary: to})
			}
		}
	}
	return all
}

func TestFilesAreValidAgainstTheSchemas(t *testing.T) {
	t.Parallel()
	for _, version := range []config.Pain001{config.Pain001V09, config.Pain001V03} {
		dir, args := t.TempDir(), []string{"--noout", "--nonet", "--schema", testenv.Data(t, "xsd", string(version)+".xsd")}
		for i, c := range []config.Files{
			{Debtor: config.Debtor{Name: markup, IBAN: ourIBAN}},
			{Debtor: config.Debtor{Name: "Acme", IBAN: ourIBAN, BIC: "COBADEFFXXX"}, BasicLatin: new(true)},
			{Debtor: config.Debtor{Name: "Acme", AccountNumber: "42", RoutingNumber: "021000021", BIC: "CHASUS33"}},
		} {
			c.Version = version
			for j, transfer := range awkwardTransfers() {
				content, err := initiation(c, transfer, time.Now())
				require.NoError(t, err)
				args = append(args, filepath.Join(dir, fmt.Sprint(i, "-", j, ".xml")))
				require.NoError(t, os.WriteFile(args[len(args)-1], content, 0o600))
			}
		}
		out, err := exec.CommandContext(t.Context(), testenv.Program(t, "xmllint"), args...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
}

type written struct {
	Message  string `xml:"CstmrCdtTrfInitn>GrpHdr>MsgId"`
	Block    string `xml:"CstmrCdtTrfInitn>PmtInf>PmtInfId"`
	Service  string `xml:"CstmrCdtTrfInitn>PmtInf>PmtTpInf>SvcLvl>Cd"`
	Charges  string `xml:"CstmrCdtTrfInitn>PmtInf>ChrgBr"`
	EndToEnd string `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf>PmtId>EndToEndId"`
	Amount   string `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf>Amt>InstdAmt"`
	Name     string `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf>Cdtr>Nm"`
	IBAN     string `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf>CdtrAcct>Id>IBAN"`
	Memo     string `xml:"CstmrCdtTrfInitn>PmtInf>CdtTrfTxInf>RmtInf>Ustrd"`
}

func TestAFileSaysWhatWasOrdered(t *testing.T) {
	t.Parallel()
	const dutch, turkish = "NL91ABNA0417164300", "TR330006100519786457841326"
	c := folders(t).WithDefaults()
	write := func(iban, text string) (w written) {
		order := oneTransfer
		order.Beneficiary, order.Memo = rail.Beneficiary{Name: text, IBAN: iban}, text
		content, err := initiation(c, order, time.Now())
		require.NoError(t, err)
		require.NoError(t, xml.Unmarshal(content, &w))
		return w
	}
	assert.Equal(t, written{ours, ours, "SEPA", "SLEV", ours, "100.00", markup, dutch, markup}, write(dutch, markup))

	long := func(n int) string { return strings.Repeat("é", n) }
	assert.Equal(t, written{ours, ours, "SEPA", "SLEV", ours, "100.00", long(70), dutch, long(140)}, write(dutch, long(500)))
	assert.Equal(t, written{ours, ours, "", "SHAR", ours, "100.00", long(140), turkish, long(140)}, write(turkish, long(500)))

	c.BasicLatin = new(true)
	assert.Equal(t, "Muller + Sohne Ivan", write(dutch, `Müller & "Söhne" <Иван>`).Name)
}
