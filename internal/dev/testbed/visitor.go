package testbed

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Visitor uses the console with cookies, and without JavaScript.
type Visitor struct {
	t      testing.TB
	origin string
	client *http.Client
}

// NewVisitor has not signed in yet.
func NewVisitor(t testing.TB, origin string) *Visitor {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &Visitor{t, origin, &http.Client{Jar: jar}}
}

// VisitAs signs in to the console as one of the sandbox's users.
func (w *World) VisitAs(subject string) *Visitor {
	w.T.Helper()
	v := NewVisitor(w.T, w.ConsoleURL)
	code, _ := v.Send("/sign-in", url.Values{"as": {subject}})
	require.Equal(w.T, http.StatusOK, code)
	return v
}

// Send posts a form, or with none gets the page.
func (v *Visitor) Send(path string, form url.Values, changes ...func(*http.Request)) (int, string) {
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

// Get reads a page that must be there.
func (v *Visitor) Get(path string) string {
	v.t.Helper()
	code, body := v.Send(path, nil)
	require.Equal(v.t, http.StatusOK, code, body)
	return body
}

// PaymentForm is what the review of a new payment posts.
func (v *Visitor) PaymentForm() url.Values {
	v.t.Helper()
	id := regexp.MustCompile(`name="id" value="(.+?)"`).FindStringSubmatch(v.Get("/new/payment"))
	require.NotNil(v.t, id)
	return url.Values{
		"id": {id[1]}, "step": {"send"}, "payment.account": {"eur"}, "payment.amount.value": {"100"}, "payment.memo": {"=1+1"},
		"payment.beneficiary.name": {"@SUM(A1) Ltd"}, "payment.beneficiary.iban": {"DE89370400440532013000"},
	}
}
