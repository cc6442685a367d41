package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/process"
)

var readRoutes = []string{"/workflows", "/workflows/p", "/accounts", "/accounts/eur", "/accounts/eur/entries", "/accounts/eur/statement", "/accounts/eur/statement.csv", "/accounts/eur/statement.xml"}

func TestEveryRouteNeedsATokenOfItsOrg(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	forged, err := auth.Secret(strings.Repeat("x", 32)).Mint(process.Caller{Subject: "eve", Org: "platform", Roles: []process.Role{process.Operator}}, time.Hour)
	require.NoError(t, err)
	stranger := w.User("eve", "other", process.Maker, process.Approver)

	for u, want := range map[*testbed.User]int{
		{World: w}:                               http.StatusUnauthorized,
		{World: w, Token: forged}:                http.StatusUnauthorized,
		w.User("eve", "demo", process.Operator):  http.StatusForbidden,
		w.User("eve", "platform", process.Maker): http.StatusForbidden,
		stranger:                                 http.StatusNotFound,
		w.User("vic", "demo", process.Viewer):    http.StatusOK,
		w.User("a", "platform", process.Auditor): http.StatusOK,
	} {
		for _, route := range readRoutes {
			code, body := u.JSON(http.MethodGet, "/v1/orgs/demo"+route, "")
			assert.Equal(t, want, code, "%s: %s", route, body)
		}
	}
	_, err = stranger.TryPay("q")
	testbed.RequireError(t, err, codes.NotFound, "NOT_FOUND")
	stranger.Refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.NotFound, "NOT_FOUND")
	code, _ := w.Maker.JSON(http.MethodGet, "/v1/orgs/-/workflows", "")
	assert.Equal(t, http.StatusNotFound, code)
}

func TestEachRoleDoesOnlyItsOwnJob(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	users := map[process.Role]*testbed.User{
		process.Viewer: w.User("vic", "demo", process.Viewer), process.Auditor: w.User("ann", "platform", process.Auditor),
		process.Maker: w.Maker, process.Approver: w.Approver, process.Compliance: w.Analyst, process.Operator: w.Operator,
	}
	owners := map[pb.Wait]process.Role{
		noWait: process.Maker, approval: process.Approver, compliance: process.Compliance,
		verification: process.Compliance, information: process.Maker, settlement: process.Operator, resolution: process.Operator,
	}
	for role, u := range users {
		if role != process.Maker {
			_, err := u.TryPay("q")
			testbed.RequireError(t, err, codes.PermissionDenied, "ROLE_REQUIRED")
		}
		for wait, owner := range owners {
			req := &pb.DecideRequest{Id: "p", Wait: wait, Verdict: reject}
			if wait == noWait {
				req.Verdict = cancel
			}
			if role != owner {
				u.Refusal(req, codes.PermissionDenied, "ROLE_REQUIRED")
			}
		}
	}
	assert.Empty(t, w.Operator.AwaitWait("p", approval).GetDecisions())
}

func TestJSONIsStrictAndComplete(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	w.Maker.AwaitWait("p", approval)
	for path, field := range map[string]string{
		"/workflows?sate=STATE_FAILED":      "sate",
		"/workflows?state=FAILED":           "state",
		"/workflows?state=99":               "state",
		"/workflows?org=other":              "org",
		"/workflows?pageToken=x":            "pageToken",
		"/workflows/p?timeout=1h":           "timeout",
		"/workflows/p?afterVersion=two":     "afterVersion",
		"/workflows/%ff":                    "id",
		"/workflows?pageSize=1&page_size=2": "page_size",
		"/accounts/eur?verbose=1":           "verbose",
	} {
		code, body := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo"+path, "")
		assert.Equal(t, http.StatusBadRequest, code, path)
		assert.Equal(t, []string{field}, badFields(t, body), path)
	}
	code, _ := w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows?dryRun=true", goodStart)
	assert.Equal(t, http.StatusBadRequest, code)

	_, body := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows/p", "")
	got := testbed.DecodeJSON[struct{ Status map[string]any }](t, body).Status
	assert.Subset(t, got, map[string]any{
		"org": "demo", "id": "p", "kind": "KIND_PAYMENT", "state": "STATE_WAITING", "version": "2",
		"reason": "REASON_UNSPECIFIED", "stale": false, "startedBy": "alice", "decisions": []any{},
	})
	assert.Subset(t, got["wait"], map[string]any{"id": "1", "kind": "WAIT_APPROVAL", "overdue": false, "allowedVerdicts": []any{}})
}

func TestDiscoveryNeedsNoToken(t *testing.T) {
	w := testbed.Up(t)
	health, err := grpc_health_v1.NewHealthClient(w.Conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	require.NoError(t, err)
	assert.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, health.GetStatus())

	_, _, body := testbed.Fetch(t, http.MethodGet, w.HTTPURL+"/openapi.json", nil, "")
	assert.Contains(t, testbed.DecodeJSON[struct{ Paths map[string]any }](t, body).Paths, "/v1/orgs/{org}/workflows/{id}:decide")
}

func TestOnlyConfiguredOriginsMayCall(t *testing.T) {
	const app = "https://app.example.com"
	open, closed := testbed.Up(t, testbed.WithConfig(t, "origins: ["+app+"]")), testbed.NewWorld(t)
	allowed := func(w *testbed.World, origin string) string {
		_, header, _ := testbed.Fetch(t, http.MethodOptions, w.HTTPURL+"/v1/orgs/demo/workflows", http.Header{
			"Origin": {origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization,content-type"},
		}, "")
		return header.Get("Access-Control-Allow-Origin")
	}
	assert.Equal(t, app, allowed(open, app))
	assert.Empty(t, allowed(open, "https://other.example.com"))
	assert.Empty(t, allowed(closed, app))
}
