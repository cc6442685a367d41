package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

func to(name string) func(*pb.Payment) { return func(p *pb.Payment) { p.Beneficiary.Name = name } }

func TestOFACListHoldsAListedName(t *testing.T) {
	w := up(t, "--sanctions-dir", testenv.Data(t, "ofac", "2021-07-complete"))
	for i, name := range []string{"Banco Nacional de Cuba", "cuba, BANCO nacionál de", "National Bank of Cuba"} {
		id := fmt.Sprint("listed-", i)
		w.maker.pay(id, to(name))
		s := w.analyst.awaitWait(id, compliance)
		assert.Equal(t, "306", s.GetPayment().GetHits()[0].GetId())
		assert.Contains(t, s.GetPayment().GetListVersion(), "OFAC")
	}
	w.maker.pay("ordinary")
	w.maker.awaitEnd("ordinary", process.Completed)
}

func TestFailedScreeningIsRetriedAndNeverClean(t *testing.T) {
	var mended atomic.Bool
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, `{"responses": {"party": {"status": 200, "results": []}}}`)
	}))
	t.Cleanup(partner.Close)
	w := up(t, withConfig(t, "screening: {url: "+partner.URL+"}"))

	retried := func(s *pb.Status) bool { return process.Current(s).GetAttempt() > 1 }
	w.maker.pay("patient")
	w.maker.pay("cancelled")
	assert.Contains(t, process.Current(w.operator.await("patient", "screening is retried", retried)).GetLastError(), "502")
	assert.Equal(t, "the screen step failed, and is being tried again",
		process.Current(w.maker.await("cancelled", "screening is retried", retried)).GetLastError())

	w.maker.decide("cancelled", noWait, cancel)
	w.keepHistory("cancelled-while-screening", w.maker.awaitEnd("cancelled", process.Cancelled))
	assert.Empty(t, w.transfers())

	mended.Store(true)
	w.maker.awaitEnd("patient", process.Completed)
	w.assertPaid()
}

func TestCustomersNeverSeeHitsOrAnalysts(t *testing.T) {
	w := up(t)
	w.maker.pay("p", sanctioned)
	w.maker.awaitWait("p", compliance)
	_, inReview := w.maker.json(http.MethodGet, "/v1/orgs/demo/workflows/p", "")
	w.analyst.outcome(&pb.DecideRequest{Id: "p", Wait: compliance, Verdict: reject, Comment: "report filed", Clears: []string{"sandbox-1"}})
	w.maker.awaitEnd("p", complianceRejected)
	_, ended := w.maker.json(http.MethodGet, "/v1/orgs/demo/workflows/p", "")
	_, listed := w.maker.json(http.MethodGet, "/v1/orgs/demo/workflows", "")
	_, tooLate := w.maker.json(http.MethodPost, "/v1/orgs/demo/workflows/p:decide", `{"decisionId": "d", "verdict": "VERDICT_CANCEL"}`)
	_, forStaff := w.analyst.json(http.MethodGet, "/v1/orgs/demo/workflows/p", "")

	for _, secret := range []string{"sandbox-1", "Sanctioned Party", "report filed", "carol"} {
		assert.Contains(t, forStaff, secret)
		assert.NotContains(t, inReview+ended+listed+tooLate, secret)
	}
}

func TestAClearedHitIsRememberedForItsOrgAndName(t *testing.T) {
	w := up(t, withConfig(t, "accounts: [{org: other, id: eur, currency: EUR, opening: 500}]"))
	w.maker.pay("first", sanctioned)
	w.maker.awaitWait("first", compliance)
	w.analyst.outcome(&pb.DecideRequest{Id: "first", Wait: compliance, Verdict: approve, Comment: "another company"})
	w.maker.awaitEnd("first", process.Completed)

	w.maker.pay("again", to("SANCTIONED trading ltd"))
	again := w.analyst.awaitEnd("again", process.Completed)
	cleared := again.GetPayment().GetHits()[0].GetCleared()
	assert.Equal(t, []string{"carol", "another company"}, []string{cleared.GetClearedBy(), cleared.GetComment()})
	w.keepHistory("cleared-before", again)

	w.maker.pay("other-name", to("Sanctioned Trading Inc"))
	w.maker.awaitWait("other-name", compliance)
	w.user("zed", "other", process.Maker).in("other").pay("other-org", sanctioned)
	w.analyst.in("other").awaitWait("other-org", compliance)

	for u, want := range map[*user]int{w.maker: http.StatusForbidden, w.operator: http.StatusOK} {
		code, _ := u.json(http.MethodGet, "/v1/orgs/demo/clearances", "")
		assert.Equal(t, want, code)
		code, _ = u.json(http.MethodPost, "/v1/orgs/demo/clearances/"+cleared.GetId()+":revoke", "{}")
		assert.Equal(t, http.StatusForbidden, code)
	}
	assert.Contains(t, w.mustSluice("clearances"), "another company")
	w.mustSluice("clearances", "revoke", cleared.GetId())
	w.maker.pay("revoked", sanctioned)
	w.maker.awaitWait("revoked", compliance)
}
