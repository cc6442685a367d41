package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// walk calls routes, and crosses them off. fetch holds each answer against the document.
type walk struct {
	t       *testing.T
	doc     *openapi3.T
	visited map[*openapi3.Operation]bool
}

func (k walk) visit(method, path string) *openapi3.Operation {
	k.t.Helper()
	operation := testbed.OperationFor(k.doc, method, path)
	require.NotNil(k.t, operation, "%s %s", method, path)
	k.visited[operation] = true
	return operation
}

func (k walk) call(u *testbed.User, method, path, body string) string {
	k.t.Helper()
	k.visit(method, path)
	code, answer := u.JSON(method, path, body)
	require.Equal(k.t, http.StatusOK, code, "%s %s: %s", method, path, answer)
	return answer
}

// post sends a body that has just what the document requires, after seeing it refused without each such field.
func (k walk) post(u *testbed.User, path, body string) {
	k.t.Helper()
	schema := k.visit(http.MethodPost, path).RequestBody.Value.Content.Get("application/json").Schema.Value
	whole := testbed.DecodeJSON[map[string]any](k.t, body)
	require.NoError(k.t, schema.VisitJSON(whole), path)
	withoutEachRequired(schema, whole, func(field string) {
		short, err := json.Marshal(whole)
		require.NoError(k.t, err)
		code, _ := u.JSON(http.MethodPost, path, string(short))
		assert.Contains(k.t, []int{http.StatusBadRequest, http.StatusNotFound}, code, "%s without %s", path, field)
	})
	k.call(u, http.MethodPost, path, body)
}

func withoutEachRequired(schema *openapi3.Schema, object map[string]any, try func(field string)) {
	for _, part := range schema.AllOf {
		withoutEachRequired(part.Value, object, try)
	}
	for _, name := range schema.Required {
		value := object[name]
		delete(object, name)
		try(name)
		object[name] = value
	}
	for name, property := range schema.Properties {
		if inner, ok := object[name].(map[string]any); ok {
			withoutEachRequired(property.Value, inner, try)
		}
	}
}

func TestEveryRouteAgreesWithTheOpenAPIDocument(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, allowLoopback))
	_, _, served := testbed.Fetch(t, http.MethodGet, w.HTTPURL+"/openapi.json", nil, "")
	doc, err := openapi3.NewLoader().LoadFromData([]byte(served))
	require.NoError(t, err)
	require.NoError(t, doc.Validate(t.Context()))
	k := walk{t, doc, map[*openapi3.Operation]bool{}}
	const demo, platform = "/v1/orgs/demo", "/v1/orgs/platform"
	staff := w.Operator.In("platform")

	k.post(w.Maker, demo+"/endpoints", `{"id": "e", "url": "`+w.SandboxURL+`/hook"}`)
	const pay = `{"id": "p", "payment": {"account": "eur", "amount": {"value": "100.00", "currency": "EUR"}, "memo": "sandbox:silent",
		"beneficiary": {"name": "Sanctioned Trading Ltd", "iban": "DE89370400440532013000"}}}`
	k.post(w.Maker, demo+"/workflows", pay)
	assert.Equal(t, false, testbed.DecodeJSON[map[string]any](t, k.call(w.Maker, http.MethodPost, demo+"/workflows", pay))["created"])
	w.Maker.AwaitWait("p", compliance)
	k.post(w.Analyst, demo+"/workflows/p:decide", `{"decisionId": "d", "wait": "WAIT_COMPLIANCE", "verdict": "VERDICT_APPROVE", "comment": "a namesake"}`)
	k.visit(http.MethodPost, "/v1/callbacks/sandbox")
	k.call(w.Maker, http.MethodGet, demo+"/waits", "")
	require.Equal(t, http.StatusOK, w.CallBack(testbed.Settled(w.Maker.AwaitWait("p", settlement))))
	w.Maker.AwaitEnd("p", process.Completed)
	cleared := testbed.DecodeJSON[struct{ Clearances []struct{ ID string } }](t, k.call(w.Analyst, http.MethodGet, demo+"/clearances", "")).Clearances
	require.NotEmpty(t, cleared)
	k.post(w.Analyst, demo+"/clearances/"+cleared[0].ID+":revoke", `{}`)

	rows := testbed.DecodeJSON[struct{ File string }](t, k.call(w.Maker, http.MethodPost, demo+"/files", string(salaries("a")))).File
	k.post(w.Maker, demo+"/workflows", `{"id": "b", "batch": {"account": "eur", "file": "`+rows+`"}}`)
	w.Maker.AwaitEnd("b", process.Completed)
	k.call(w.Maker, http.MethodGet, demo+"/workflows/b/items", "")
	k.call(w.Maker, http.MethodGet, demo+"/workflows/b/items.csv", "")

	k.post(w.Maker, demo+"/workflows", `{"id": "o", "onboarding": {"account": "new", "currency": "EUR", "holder": {"name": "Ada", "country": "GB"}}}`)
	k.post(w.Operator, platform+"/workflows", `{"id": "c", "case": {"title": "A fee",
		"correction": {"from": "demo/eur", "to": "platform/suspense-eur", "amount": {"value": "1", "currency": "EUR"}}}}`)
	k.post(w.Operator, platform+"/workflows", `{"id": "w", "watcher": {}}`)
	statement := "date,amount,currency,reference\n" + time.Now().UTC().Format(time.DateOnly) + ",-2.00,EUR,unknown\n"
	file := testbed.DecodeJSON[struct{ File string }](t, k.call(w.Operator, http.MethodPost, platform+"/statements", statement)).File
	k.post(w.Operator, platform+"/workflows", `{"id": "r", "reconciliation": {"file": "`+file+`"}}`)
	staff.AwaitWait("r", resolution)
	staff.AwaitEnd("w", process.Completed)
	for _, path := range []string{
		demo + "/accounts/eur", demo + "/accounts/eur/entries", demo + "/endpoints", demo + "/endpoints/e/deliveries", "/v1/orgs/-/workflows",
		demo + "/accounts/eur/statement", demo + "/accounts/eur/statement.csv", demo + "/accounts/eur/statement.xml",
		platform + "/workflows/r/report", platform + "/workflows/r/report.csv", platform + "/workflows/w/transcript",
	} {
		k.call(w.Operator, http.MethodGet, path, "")
	}
	k.post(w.Maker, demo+"/endpoints/e:resend", `{"eventNumber": "1"}`)
	k.post(w.Maker, demo+"/endpoints/e:rotate", `{}`)
	k.post(w.Maker, demo+"/endpoints/e:delete", `{}`)
	k.post(w.Operator, "/v1/codec/decode", `{"payloads": [{"metadata": {"encoding": "eA=="}, "data": "eA=="}]}`)

	// What is left must be something to read, about the org or its payment.
	for template, item := range doc.Paths.Map() {
		path := strings.NewReplacer("{org}", "demo", "{id}", "p").Replace(template)
		for method, operation := range item.Operations() {
			if !k.visited[operation] && assert.Equal(t, http.MethodGet, method, "add a call of %s to this test", template) {
				k.call(w.Operator, method, path, "")
			}
			code, _, _ := testbed.Fetch(t, method, w.HTTPURL+path, nil, "{}")
			if operation.Security == nil {
				assert.Equal(t, http.StatusUnauthorized, code, "%s %s with no token", method, path)
			}
		}
	}
}
