package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

func fieldsHit(hits []*pb.Hit) (fields []string) {
	for _, hit := range hits {
		fields = append(fields, hit.GetField())
	}
	return fields
}

func TestAListedUltimateDebtorWaitsForCompliance(t *testing.T) {
	flag := testbed.WithConfig(t, `
screening: {sanctionsDir: "`+testenv.Data(t, "ofac", "tiny")+`"}
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}]
partners:
  bank:
    currencies: [EUR]
    files: {outbox: out, inbox: in, debtor: {name: Acme, iban: NL91ABNA0417164300}}`)
	b := fileBank{testbed.Up(t, flag), filepath.Dir(strings.TrimPrefix(flag, "--config="))}
	require.NoError(t, os.MkdirAll(filepath.Join(b.folder, "in"), 0o700))
	b.answer(b.sharedReport("listed-ultimate-debtor"))
	s := b.Analyst.AwaitWait(b.Maker.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0], compliance)
	assert.Equal(t, []string{"ultimateDebtor.name"}, fieldsHit(s.GetPayIn().GetHits()))
	assert.Contains(t, b.MustSluice("status", s.GetId(), "--org", "demo", "--token", b.Analyst.Token), "LOGAN MOREY, Elvis Angus")
	b.AssertUntouched()

	b.answer(b.sharedReport("listed-ultimate-debtor"))
	assert.Empty(t, b.find("in/failed/*"))
	b.answer(strings.Replace(b.sharedReport("listed-ultimate-debtor"), "LOGAN MOREY, Elvis Angus", "MORENO, Daniel", 1))
	assert.Len(t, b.find("in/failed/*.xml"), 1, "a name that comes late is not passed over")
	b.Maker.AwaitAll(pb.Kind_KIND_PAY_IN, 1)
}

func TestEveryTextOfAReceivedTransferIsScreened(t *testing.T) {
	w := testbed.Up(t, "--sanctions-dir", testenv.Data(t, "ofac", "tiny"))
	for id, c := range map[string]struct{ data, field string }{
		"creditor":  {`"sender": {"name": "Ada"}, "ultimateCreditor": {"name": "Elvis Angus Logan Morey"}`, "ultimateCreditor.name"},
		"bank":      {`"sender": {"name": "Ada", "bic": "BMJIIRTH"}`, "sender.bic"},
		"nameless":  {`"remittance": "Elvis Angus Logan Morey"`, "remittance"},
		"backwards": {`"sender": {"name": "\u202eyeroM nagoL sugnA sivlE"}`, "sender.name"},
	} {
		body := `{"type": "transfer.received", "data": {"id": "` + id + `", "org": "demo", "account": "eur", "amount": {"value": "1", "currency": "EUR"}, ` + c.data + `}}`
		for range 2 {
			require.Equal(t, http.StatusOK, w.CallBack(body))
		}
		assert.Equal(t, []string{c.field}, fieldsHit(w.Analyst.AwaitWait("in~sandbox~"+id, compliance).GetPayIn().GetHits()), id)
		assert.Empty(t, w.Maker.Status("in~sandbox~"+id).GetPayIn().GetDetails().GetDoubts())
	}
	w.AssertUntouched()
}
