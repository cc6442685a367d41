package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

const anotherOrg = "accounts: [{org: other, id: eur, currency: EUR, opening: 500}]"

// inDisguise pays the account of testbed.Sanctioned under a clean name.
func inDisguise(p *pb.Payment) {
	testbed.Sanctioned(p)
	p.Beneficiary.Name = "Blameless Bakery"
}

// caseForHitsOf waits for the case that a payment has left to compliance.
func caseForHitsOf(w *testbed.World, payment *pb.Status) *pb.Status {
	w.T.Helper()
	id := process.DerivedID("hit", payment.GetReference())
	testbed.Eventually(w.T, "the case is opened", func() bool { _, err := w.Analyst.TryStatus(id); return err == nil })
	return w.Analyst.AwaitWait(id, compliance)
}

func cancelInReview(w *testbed.World, id string) *pb.Status {
	w.T.Helper()
	w.Maker.AwaitWait(id, compliance)
	w.Maker.Decide(id, noWait, cancel)
	return w.Maker.AwaitEnd(id, process.Cancelled)
}

func TestAConfirmedHitHoldsUpEveryOrgsPaymentsToTheAccount(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, anotherOrg))
	stranger := w.User("zed", "other", process.Maker).In("other")
	first := cancelInReview(w, w.Maker.Pay("first", testbed.Sanctioned).GetId())
	file := caseForHitsOf(w, first)
	assert.Equal(t, sandbox.HitID, file.GetCase().GetHits()[0].GetId())
	assert.Equal(t, first.GetPayment().GetBeneficiary().GetIban(), file.GetCase().GetPayeeAccount())
	w.KeepHistory("cancelled-with-a-hit", first)
	w.AssertUntouched()

	w.Maker.Pay("disguised", inDisguise)
	assert.Equal(t, first.GetReference(), w.Analyst.AwaitWait("disguised", compliance).GetPayment().GetHits()[0].GetEarlierPayment())
	stranger.AwaitEnd(stranger.Pay("before", inDisguise).GetId(), process.Completed)

	w.Analyst.Resolve(file, reject)
	w.KeepHistory("hit-confirmed", w.Analyst.AwaitEnd(file.GetId(), complianceRejected))
	stranger.AwaitWait(stranger.Pay("after", inDisguise).GetId(), compliance)
	assert.True(t, w.Analyst.In("other").Status("after").GetPayment().GetHits()[0].GetConfirmed())

	_, seen := stranger.JSON(http.MethodGet, "/v1/orgs/other/workflows", "")
	assert.NotContains(t, seen, first.GetReference())
	assert.NotContains(t, seen, "Sanctioned")
	assert.ElementsMatch(t, []string{"first", "disguised"}, w.Maker.List(&pb.ListRequest{}))
	assert.Equal(t, first.GetVersion(), w.Maker.Status("first").GetVersion(), "the case leaves no trace on the payment")

	// Its analyst was not shown that the hit had been confirmed, and is asked again.
	w.Analyst.Resolve(w.Analyst.Status("disguised"), approve)
	again := w.Analyst.Await("disguised", "it waits again", func(s *pb.Status) bool { return s.GetWait().GetId() == "2" })
	w.Analyst.Resolve(again, approve)
	w.KeepHistory("reviewed-twice", w.Maker.AwaitEnd("disguised", process.Completed))
	w.Maker.AwaitEnd(w.Maker.Pay("cleared", inDisguise).GetId(), process.Completed)
}

func TestAPaymentThatExpiresUnscreenedStillGoesToCompliance(t *testing.T) {
	w := testbed.Up(t)
	expired := process.Rejected(pb.Reason_REASON_APPROVAL_EXPIRED)
	w.Maker.Pay("clean", testbed.ExpiresIn(time.Millisecond))
	w.Maker.Pay("listed", testbed.Sanctioned, testbed.ExpiresIn(time.Millisecond))
	w.KeepHistory("expired-and-clean", w.Maker.AwaitEnd("clean", expired))
	listed := w.Maker.AwaitEnd("listed", expired)
	file := caseForHitsOf(w, listed)
	w.KeepHistory("expired-with-a-hit", listed)
	assert.Equal(t, "reserve, (approval), release", testbed.Story(w.Maker.Status("listed")))
	assert.Len(t, w.Analyst.List(&pb.ListRequest{Kind: pb.Kind_KIND_CASE}), 1)

	w.Maker.AwaitWait(w.Maker.Pay("while-open", inDisguise).GetId(), compliance)
	w.Analyst.Resolve(file, approve)
	w.KeepHistory("hit-cleared", w.Analyst.AwaitEnd(file.GetId(), process.Completed))
	w.Maker.AwaitEnd(w.Maker.Pay("once-cleared", inDisguise).GetId(), process.Completed)
}

func TestBlockedMoneyLeavesOnlyByTwoOperators(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, anotherOrg))
	for _, id := range []string{"back", "seized"} {
		w.Maker.AwaitWait(w.Maker.Pay(id, testbed.Sanctioned).GetId(), compliance)
		w.Analyst.Refusal(&pb.DecideRequest{Id: id, Wait: compliance, Verdict: process.Block}, codes.InvalidArgument, "INVALID_REQUEST")
		w.Maker.Refusal(testbed.VerdictOn(w.Maker.Status(id), process.Block), codes.PermissionDenied, "ROLE_REQUIRED")
		w.MustSluice("decide", id, "block", "--comment", "reported to the authority")
		w.KeepHistory("blocked", w.Maker.AwaitEnd(id, process.Rejected(pb.Reason_REASON_BLOCKED)))
		w.Maker.Refusal(&pb.DecideRequest{Id: id, Verdict: cancel}, codes.FailedPrecondition, "ALREADY_DECIDED")
	}
	_, seen := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows/back", "")
	assert.Contains(t, seen, "ENTRY_KIND_BLOCK")
	for _, secret := range []string{"authority", "blocked-eur", sandbox.HitID} {
		assert.NotContains(t, seen, secret)
	}
	assert.Empty(t, w.Transfers())
	assert.Empty(t, w.Analyst.List(&pb.ListRequest{Kind: pb.Kind_KIND_CASE}), "a hit that was judged needs no case")
	w.Maker.AssertBalance("eur", "999800.00", "0.00")
	w.AssertBook("blocked-eur", "200.00")

	assert.Equal(t, string(ledger.Blocked), correct(w, "astray", "platform/blocked-eur", "other/eur").GetCase().GetCorrectionRefused())
	assert.True(t, process.Ended(correct(w, "licensed", "platform/blocked-eur", "demo/eur")))
	assert.True(t, process.Ended(correct(w, "handed-over", "platform/blocked-eur", "platform/rail-eur")))
	w.AssertPaid()
	w.AssertBook("blocked-eur", "0.00")
}

func TestAClearingOnceOrWithNoReasonIsNotRemembered(t *testing.T) {
	w := testbed.Up(t)
	for id, flags := range map[string][]string{"once": {"--once", "--comment", "a namesake"}, "no-reason": nil} {
		w.Maker.AwaitWait(w.Maker.Pay(id, testbed.Sanctioned).GetId(), compliance)
		w.MustSluice(append([]string{"decide", id, "approve"}, flags...)...)
		w.Maker.AwaitEnd(id, process.Completed)
	}
	assert.NotContains(t, w.MustSluice("clearances", "--all"), "Sanctioned")
	w.Maker.AwaitWait(w.Maker.Pay("third", testbed.Sanctioned).GetId(), compliance)
}

func TestEveryTextAndCountryOfAPaymentIsScreened(t *testing.T) {
	in := func(street, country string) func(*pb.Payment) {
		return func(p *pb.Payment) {
			p.Beneficiary.Address = &pb.Address{Street: street, Town: "Portville", Country: country}
		}
	}
	iranian := func(p *pb.Payment) { p.Beneficiary.Iban = "IR580540105180021273113007" }
	hits := func(w *testbed.World, field, hit string, change func(*pb.Payment)) {
		w.Maker.Pay(field, testbed.ToAccountOf(field), change)
		found := w.Analyst.AwaitWait(field, compliance).GetPayment().GetHits()
		require.Len(t, found, 1)
		assert.Equal(t, []string{field, hit}, []string{found[0].GetField(), found[0].GetId()})
	}
	w := testbed.Up(t)
	hits(w, "memo", sandbox.HitID, testbed.Memo("For Sanctioned Trading Ltd"))
	hits(w, "beneficiary.address", sandbox.HitID, in("c/o Sanctioned Trading Ltd", "DE"))
	hits(w, "beneficiary.address.country", "country:KP", in("Main Street", "kp"))
	hits(w, "beneficiary.bic", "country:CU", func(p *pb.Payment) { p.Beneficiary.Bic = "bfic cu hh" })
	hits(w, "beneficiary.iban", "country:IR", iranian)
	assert.Empty(t, w.Transfers())

	w.Up.Stop()
	w = testbed.NewWorld(t, testbed.WithConfig(t, "screening: {countries: [ch]}"))
	hits(w, "beneficiary.address.country", "country:CH", in("Main Street", "CH"))
	w.Maker.AwaitEnd(w.Maker.Pay("not-on-this-list", iranian).GetId(), process.Completed)
}

func TestAMendedDatabaseKeepsItsHits(t *testing.T) {
	w := testbed.Up(t)
	restore := backUp(w, "sluice.db")
	file := caseForHitsOf(w, cancelInReview(w, w.Maker.Pay("cancelled", testbed.Sanctioned, testbed.ToAccountOf("cancelled")).GetId()))
	for _, id := range []string{"waiting", "blocked", "cleared"} {
		w.Maker.AwaitWait(w.Maker.Pay(id, testbed.Sanctioned, testbed.ToAccountOf(id)).GetId(), compliance)
	}
	w.Analyst.Resolve(w.Analyst.Status("blocked"), process.Block)
	w.Analyst.Resolve(w.Analyst.Status("cleared"), approve)
	w.Maker.AwaitEnd("blocked", process.Rejected(pb.Reason_REASON_BLOCKED))
	w.Maker.AwaitEnd("cleared", process.Completed)
	restore()
	assertStopped(w, "the database is older")
	mend(w)

	w.Analyst.AwaitWait(file.GetId(), compliance)
	w.AssertBook("blocked-eur", "100.00")
	for _, id := range []string{"cancelled", "waiting", "blocked"} {
		w.Maker.AwaitWait(w.Maker.Pay("after-"+id, testbed.ToAccountOf(id)).GetId(), compliance)
	}
	w.Maker.AwaitEnd(w.Maker.Pay("after-cleared", testbed.Sanctioned, testbed.ToAccountOf("cleared")).GetId(), process.Completed)
}
