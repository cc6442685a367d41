package e2e

import (
	"crypto/rand"
	"encoding/csv"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestConsolePaysOnceAndOnlyForItsOwnPages(t *testing.T) {
	w := testbed.Up(t)
	maker := w.VisitAs("demo-maker")
	form := maker.PaymentForm()

	code, _ := maker.Send("/new/payment", form, func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") })
	assert.Equal(t, http.StatusForbidden, code)
	code, _ = maker.Send("/sign-in", nil, func(r *http.Request) { r.Host = "rebound.example" })
	assert.Equal(t, http.StatusMisdirectedRequest, code)
	code, _ = w.VisitAs("demo-viewer").Send("/new/payment", form)
	assert.Equal(t, http.StatusForbidden, code)
	form.Del("step")
	_, page := maker.Send("/new/payment", form)
	assert.Contains(t, page, "Check this before you send it")
	// A draft that no cookie can hold is reviewed all the same.
	large := maps.Clone(form)
	for i := range process.MaxMetadataKeys {
		large.Set(fmt.Sprintf("metadata[%d].key", i), rand.Text()+rand.Text())
		large.Set(fmt.Sprintf("metadata[%d].value", i), rand.Text()+rand.Text())
	}
	_, page = maker.Send("/new/payment", large)
	assert.Contains(t, page, large.Get("metadata[49].key")+"="+large.Get("metadata[49].value"))
	assert.Empty(t, w.Maker.List(&pb.ListRequest{}))
	form.Set("step", "send")

	var clicks sync.WaitGroup
	for range 2 {
		clicks.Go(func() {
			code, _ := maker.Send("/new/payment", form)
			assert.Equal(t, http.StatusOK, code)
		})
	}
	clicks.Wait()
	form.Set("payment.amount.value", "200")
	code, _ = maker.Send("/new/payment", form)
	assert.Equal(t, http.StatusConflict, code)
	w.Maker.AwaitEnd(w.Maker.AwaitAll(pb.Kind_KIND_PAYMENT, 1)[0], process.Completed)
	w.AssertPaid()

	for _, path := range []string{"/audit.csv", "/processes/demo/" + form.Get("id") + "/audit.csv"} {
		rows, err := csv.NewReader(strings.NewReader(maker.Get(path))).ReadAll()
		require.NoError(t, err)
		assert.Subset(t, rows[1], []string{"'=1+1", "'@SUM(A1) Ltd"})
	}
}

func TestConsoleSaysWhenAStatusIsStale(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	w.Maker.AwaitWait("p", approval)
	defer w.WithoutWorker()()
	assert.Contains(t, w.VisitAs("demo-maker").Get("/processes/demo/p"), "No worker is answering")
}

func TestConsoleOfARealRailHasNoDemoUsers(t *testing.T) {
	absent := httptest.NewServer(http.NotFoundHandler())
	defer absent.Close()
	w := testbed.Up(t, testbed.WithConfig(t, `partners: {bank: {secrets: [`+signing.NewSecret()+`], url: `+absent.URL+`, currencies: [EUR], keyLife: 1h}}
screening: {url: `+absent.URL+`}`))
	v := testbed.NewVisitor(t, w.ConsoleURL)
	assert.NotContains(t, v.Get("/"), "demo-maker")
	code, _ := v.Send("/sign-in", url.Values{"as": {"demo-maker"}})
	assert.Equal(t, http.StatusNotFound, code)
	code, _ = v.Send("/sign-in", url.Values{"token": {"made up"}})
	assert.Equal(t, http.StatusUnauthorized, code)
	_, page := v.Send("/sign-in", url.Values{"token": {w.Maker.Token}})
	assert.Contains(t, page, "<b>alice</b>")
}
