package filerail

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func camt054(id string, entries ...string) string {
	head := tag("Id", id) + tag("Acct", tag("Id", tag("IBAN", ourIBAN)))
	return tag("Document", tag("BkToCstmrDbtCdtNtfctn", tag("Ntfctn", append([]string{head}, entries...)...)))
}

func amount(value string) string { return `<Amt Ccy="EUR">` + value + `</Amt>` }

func entry(direction, value, bankReference string, details ...string) string {
	return tag("Ntry", amount(value), tag("CdtDbtInd", direction), tag("Sts", "BOOK"), tag("BookgDt", tag("Dt", "2026-03-01")),
		tag("AcctSvcrRef", bankReference), tag("NtryDtls", details...))
}

func detail(reference, text string, more ...string) string {
	return tag("TxDtls", append(more, tag("Refs", tag("EndToEndId", reference)), tag("RmtInf", tag("Ustrd", text)))...)
}

var sentBack = tag("RtrInf", tag("Rsn", tag("Cd", "AC04")))

func TestASettlementIsOneEventWhicheverFileTellsOfIt(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.send(pain002(tag("GrpSts", "ACSC"), ""))
	b.send(camt054("n", entry("DBIT", "103", "b", detail("a fee", "", amount("3")), detail(ours, "", amount("100")))))
	b.send(camt054("n", tag("Ntry", amount("7"), tag("CdtDbtInd", "DBIT"), tag("Sts", "PDNG"), tag("NtryDtls", detail(ours, "")))))
	b.send(camt054("n", entry("DBIT", "99", "b", detail(ours, ""))))
	require.Len(t, b.taken, 3)
	assert.Equal(t, Event{ID: b.taken[0].ID, Type: callback.TransferSettled, Data: callback.Data{Reference: ours, Amount: euros(10000)}}, b.taken[0])
	assert.Equal(t, b.taken[0], b.taken[1])
	assert.Equal(t, euros(9900), b.taken[2].Amount)
	assert.NotEqual(t, b.taken[0].ID, b.taken[2].ID)
	assert.Empty(t, b.notes())
}

func TestACreditGoesToTheOneAccountThatItNames(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	for details, want := range map[string]string{
		detail("acme/eur", ""):                      "acme/eur",
		detail("", "Invoice 12/2026 for ACME/EUR."): "acme/eur",
		detail("acme/eur", "acme/eur"):              "acme/eur",
		detail("acme/eur", "acme/usd"):              "/",
		detail("", "acme/eur/2 äacme/eur acme/gbp"): "/",
		detail("", "platform/eur"):                  "/",
		detail(ours, ""):                            "/",
		detail("not ours", "acme/eur", sentBack):    "/",
	} {
		b.taken = nil
		b.send(camt054("n", entry("CRDT", "5", digest(details), details)))
		require.Len(t, b.taken, 1)
		assert.Equal(t, callback.TransferReceived, b.taken[0].Type)
		assert.Equal(t, want, string(b.taken[0].Org)+"/"+string(b.taken[0].Account), details)
	}
}

func TestFeesAndChargesSettleNothing(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	for _, name := range []string{"fee-then-debit", "debit-with-charges", "debit-by-instruction-id"} {
		b.taken = nil
		b.send(fault(t, name))
		require.Len(t, b.taken, 1, name)
		assert.Equal(t, callback.Data{Reference: ours, Amount: euros(100000)}, b.taken[0].Data, name)
	}
	b.taken = nil
	b.send(fault(t, "return-by-instruction-id"))
	refund := tag("BkTxCd", tag("Domn", tag("Fmly", tag("SubFmlyCd", "CHRG"))))
	b.send(camt054("n", entry("CRDT", "5", "b", detail(ours, "", sentBack, refund))))
	require.Len(t, b.taken, 2)
	assert.Equal(t, callback.TransferReturned, b.taken[0].Type)
	assert.EqualValues(t, ours, b.taken[0].Reference)
	assert.Equal(t, callback.TransferReceived, b.taken[1].Type, "a fee that is refunded is no return")
	assert.Empty(t, b.notes())
}

func fault(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(testenv.Data(t, "..", "faults", name+".xml"))
	require.NoError(t, err)
	return strings.NewReplacer("REFERENCE", ours, "DE89370400440532013000", ourIBAN).Replace(string(content))
}
