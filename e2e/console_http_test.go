package e2e

import (
	"encoding/csv"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// visitor uses the console with cookies, and without JavaScript.
type visitor struct {
	t      testing.TB
	origin string
	client *http.Client
}

func newVisitor(t testing.TB, origin string) *visitor {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &visitor{t, origin, &http.Client{Jar: jar}}
}

func (w *world) visitAs(subject string) *visitor {
	w.t.Helper()
	v := newVisitor(w.t, w.ConsoleURL)
	code, _ := v.send("/sign-in", url.Values{"as": {subject}})
	require.Equal(w.t, http.StatusOK, code)
	return v
}

// send posts a form, or with none gets the page.
func (v *visitor) send(path string, form url.Values, changes ...func(*http.Request)) (int, string) {
	v.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(v.t.Context(), method, v.origin+path, strings.NewReader(form.Encode()))
	require.NoError(v.t, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, change := range changes {
		change(req)
	}
	res, err := v.client.Do(req)
	require.NoError(v.t, err)
	defer res.Body.Close()
	assert.Contains(v.t, res.Header.Get("Content-Security-Policy"), "default-src 'none'")
	body, err := io.ReadAll(res.Body)
	require.NoError(v.t, err)
	return res.StatusCode, string(body)
}

func (v *visitor) get(path string) string {
	v.t.Helper()
	code, body := v.send(path, nil)
	require.Equal(v.t, http.StatusOK, code, body)
	return body
}

func (v *visitor) paymentForm() url.Values {
	v.t.Helper()
	id := regexp.MustCompile(`name="id" value="(.+?)"`).FindStringSubmatch(v.get("/new/payment"))
	require.NotNil(v.t, id)
	return url.Values{
		"id": {id[1]}, "payment.account": {"eur"}, "payment.amount.value": {"100"}, "payment.memo": {"=1+1"},
		"payment.beneficiary.name": {"@SUM(A1) Ltd"}, "payment.beneficiary.iban": {"DE89370400440532013000"},
	}
}

func TestConsolePaysOnceAndOnlyForItsOwnPages(t *testing.T) {
	w := up(t)
	maker := w.visitAs("demo-maker")
	form := maker.paymentForm()

	code, _ := maker.send("/new/payment", form, func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") })
	assert.Equal(t, http.StatusForbidden, code)
	code, _ = maker.send("/sign-in", nil, func(r *http.Request) { r.Host = "rebound.example" })
	assert.Equal(t, http.StatusMisdirectedRequest, code)
	code, _ = w.visitAs("demo-viewer").send("/new/payment", form)
	assert.Equal(t, http.StatusForbidden, code)
	assert.Empty(t, w.maker.list(&pb.ListRequest{}))

	var clicks sync.WaitGroup
	for range 2 {
		clicks.Go(func() {
			code, _ := maker.send("/new/payment", form)
			assert.Equal(t, http.StatusOK, code)
		})
	}
	clicks.Wait()
	form.Set("payment.amount.value", "200")
	code, _ = maker.send("/new/payment", form)
	assert.Equal(t, http.StatusConflict, code)
	w.maker.awaitEnd(w.maker.awaitAll(pb.Kind_KIND_PAYMENT, 1)[0], process.Completed)
	w.assertPaid()

	for _, path := range []string{"/audit.csv", "/processes/demo/" + form.Get("id") + "/audit.csv"} {
		rows, err := csv.NewReader(strings.NewReader(maker.get(path))).ReadAll()
		require.NoError(t, err)
		assert.Subset(t, rows[1], []string{"'=1+1", "'@SUM(A1) Ltd"})
	}
}

func TestConsoleSaysWhenAStatusIsStale(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval)
	w.maker.awaitWait("p", approval)
	defer w.withoutWorker()()
	assert.Contains(t, w.visitAs("demo-maker").get("/processes/demo/p"), "No worker is answering")
}

func TestConsoleOfARealRailHasNoDemoUsers(t *testing.T) {
	absent := httptest.NewServer(http.NotFoundHandler())
	defer absent.Close()
	w := up(t, withConfig(t, `partners: {bank: {secrets: [`+callback.NewSecret()+`], url: `+absent.URL+`, currencies: [EUR], keyLife: 1h}}
screening: {url: `+absent.URL+`}`))
	v := newVisitor(t, w.ConsoleURL)
	assert.NotContains(t, v.get("/"), "demo-maker")
	code, _ := v.send("/sign-in", url.Values{"as": {"demo-maker"}})
	assert.Equal(t, http.StatusNotFound, code)
	code, _ = v.send("/sign-in", url.Values{"token": {"made up"}})
	assert.Equal(t, http.StatusUnauthorized, code)
	_, page := v.send("/sign-in", url.Values{"token": {w.maker.token}})
	assert.Contains(t, page, "<b>alice</b>")
}
