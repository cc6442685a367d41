package filerail

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/callback"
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
	assert.Equal(t, Event{b.taken[0].ID, callback.TransferSettled, callback.Data{Reference: ours, Amount: euros(10000)}}, b.taken[0])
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
		b.send(camt054("n", entry("CRDT", "5", "b", details)))
		require.Len(t, b.taken, 1)
		assert.Equal(t, callback.TransferReceived, b.taken[0].Type)
		assert.Equal(t, want, string(b.taken[0].Org)+"/"+string(b.taken[0].Account), details)
	}
}

func TestCreditsAreNeitherMergedNorDoubled(t *testing.T) {
	t.Parallel()
	five := detail("", "", amount("5"))
	named, batch, unnamed := entry("CRDT", "5", "b", five), entry("CRDT", "10", "b", five, five), entry("CRDT", "5", "", five)
	for name, c := range map[string]struct {
		files          []string
		credits, notes int
	}{
		"told again":                  {[]string{camt054("1", named), camt054("2", named)}, 1, 0},
		"one reference twice":         {[]string{camt054("1", named, named)}, 1, 1},
		"equal parts":                 {[]string{camt054("1", batch), camt054("2", batch)}, 2, 0},
		"twins in a repeated file":    {[]string{camt054("1", unnamed, unnamed), camt054("1", unnamed, unnamed)}, 2, 0},
		"twins in two files":          {[]string{camt054("1", unnamed), camt054("2", unnamed)}, 1, 1},
		"parts that exceed the entry": {[]string{camt054("1", entry("CRDT", "9", "b", five, five))}, 0, 1},
		"a credit taken back":         {[]string{camt054("1", entry("DBIT", "5", "b", detail(ours, "", sentBack)))}, 0, 1},
	} {
		b, ids := newBank(t), map[string]bool{}
		for _, file := range c.files {
			b.send(file)
		}
		for _, e := range b.taken {
			ids[e.Data.ID] = true
		}
		assert.Len(t, ids, c.credits, name)
		assert.Len(t, b.notes(), c.notes, name)
	}
}
