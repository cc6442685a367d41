package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

// noHits is a yente's answer for a party of up to three texts.
const noHits = `{"responses": {"party": {"results": []}, "party-2": {"results": []}, "party-3": {"results": []}}}`

func to(name string) func(*pb.Payment) { return func(p *pb.Payment) { p.Beneficiary.Name = name } }

func TestOFACListHoldsAListedName(t *testing.T) {
	w := testbed.Up(t, "--sanctions-dir", testenv.Data(t, "ofac", "2021-07-complete"))
	for i, name := range []string{"Banco Nacional de Cuba", "cuba, BANCO nacionál de", "National Bank of Cuba"} {
		id := fmt.Sprint("listed-", i)
		w.Maker.Pay(id, to(name), testbed.ToAccountOf(id))
		s := w.Analyst.AwaitWait(id, compliance)
		assert.Equal(t, "306", s.GetPayment().GetHits()[0].GetId())
		assert.Contains(t, s.GetPayment().GetListVersion(), "OFAC")
	}
	w.Maker.Pay("ordinary", func(p *pb.Payment) { p.Beneficiary.Iban = "GB82WEST12345698765432" })
	w.Maker.AwaitEnd("ordinary", process.Completed)
}

func TestFailedScreeningIsRetriedAndNeverClean(t *testing.T) {
	var mended atomic.Bool
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, noHits)
	}))
	t.Cleanup(partner.Close)
	w := testbed.Up(t, testbed.WithConfig(t, "screening: {url: "+partner.URL+"}"))

	retried := func(s *pb.Status) bool { return process.Current(s).GetAttempt() > 1 }
	w.Maker.Pay("patient")
	w.Maker.Pay("cancelled")
	assert.Contains(t, process.Current(w.Operator.Await("patient", "screening is retried", retried)).GetLastError(), "502")
	assert.Equal(t, "the screen step failed, and is being tried again",
		process.Current(w.Maker.Await("cancelled", "screening is retried", retried)).GetLastError())

	w.Maker.Decide("cancelled", noWait, cancel)
	w.KeepHistory("cancelled-while-screening", w.Maker.AwaitEnd("cancelled", process.Cancelled))
	assert.Empty(t, w.Transfers())

	mended.Store(true)
	w.Maker.AwaitEnd("patient", process.Completed)
	w.AssertPaid()
}

func TestCustomersNeverSeeHitsOrAnalysts(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Sanctioned)
	w.Maker.AwaitWait("p", compliance)
	_, inReview := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows/p", "")
	w.Analyst.Outcome(&pb.DecideRequest{Id: "p", Wait: compliance, Verdict: reject, Comment: "report filed", Clears: []string{"sandbox-1"}})
	w.Maker.AwaitEnd("p", complianceRejected)
	_, ended := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows/p", "")
	_, listed := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows", "")
	_, tooLate := w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows/p:decide", `{"decisionId": "d", "verdict": "VERDICT_CANCEL"}`)
	_, forStaff := w.Analyst.JSON(http.MethodGet, "/v1/orgs/demo/workflows/p", "")

	for _, secret := range []string{"sandbox-1", "Sanctioned Party", "report filed", "carol"} {
		assert.Contains(t, forStaff, secret)
		assert.NotContains(t, inReview+ended+listed+tooLate, secret)
	}
}

func TestAClearedHitIsRememberedForItsOrgNameAndAccount(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "accounts: [{org: other, id: eur, currency: EUR, opening: 500}]"))
	w.Maker.Pay("first", testbed.Sanctioned)
	w.Maker.AwaitWait("first", compliance)
	w.Analyst.Outcome(&pb.DecideRequest{Id: "first", Wait: compliance, Verdict: approve, Comment: "another company"})
	w.Maker.AwaitEnd("first", process.Completed)

	w.Maker.Pay("again", testbed.Sanctioned, to("SANCTIONED trading ltd"))
	again := w.Analyst.AwaitEnd("again", process.Completed)
	cleared := again.GetPayment().GetHits()[0].GetCleared()
	assert.Equal(t, []string{"carol", "another company"}, []string{cleared.GetClearedBy(), cleared.GetComment()})
	w.KeepHistory("cleared-before", again)

	w.Maker.Pay("other-name", testbed.Sanctioned, to("Sanctioned Trading Inc"))
	w.Maker.AwaitWait("other-name", compliance)
	w.Maker.Pay("other-account", testbed.Sanctioned, testbed.ToAccountOf("other"))
	w.Maker.AwaitWait("other-account", compliance)
	w.User("zed", "other", process.Maker).In("other").Pay("other-org", testbed.Sanctioned)
	w.Analyst.In("other").AwaitWait("other-org", compliance)

	for u, want := range map[*testbed.User]int{w.Maker: http.StatusForbidden, w.Operator: http.StatusOK} {
		code, _ := u.JSON(http.MethodGet, "/v1/orgs/demo/clearances", "")
		assert.Equal(t, want, code)
		code, _ = u.JSON(http.MethodPost, "/v1/orgs/demo/clearances/"+cleared.GetId()+":revoke", "{}")
		assert.Equal(t, http.StatusForbidden, code)
	}
	assert.Contains(t, w.MustSluice("clearances"), "another company")
	w.MustSluice("clearances", "revoke", cleared.GetId())
	w.Maker.Pay("revoked", testbed.Sanctioned)
	assert.Len(t, process.OpenHits(w.Analyst.AwaitWait("revoked", compliance)), 1)
	assert.NotContains(t, w.MustSluice("clearances"), "another company")
	assert.Regexp(t, "FR14.* another company +revoked by ", w.MustSluice("clearances", "--all"))
}
