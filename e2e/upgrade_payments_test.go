package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// aPayment has a beneficiary and a bank account of its own, so that no other's clearance or hit covers it.
func aPayment(changes ...func(*pb.Payment)) leaving {
	return func(u *upgrade, id string) *pb.Status {
		return u.Maker.Pay(id, append(changes, testbed.ToAccountOf(id), func(p *pb.Payment) { p.Beneficiary.Name += " " + id })...)
	}
}

func payee(name string) func(*pb.Payment) { return func(p *pb.Payment) { p.Beneficiary.Name = name } }

func drawnOn(account, currency string) func(*pb.Payment) {
	return func(p *pb.Payment) { p.Account, p.Amount.Currency = account, currency }
}

var (
	toApprove   = reaching(aPayment(testbed.NeedsApproval), waitsFor(approval))
	toClear     = reaching(aPayment(testbed.Sanctioned), waitsFor(compliance))
	toSettle    = reaching(aPayment(silent), waitsFor(settlement))
	ofUnknown   = reaching(aPayment(silent), failsWith(pb.Reason_REASON_SETTLEMENT_UNKNOWN))
	mismatched  = reaching(aPayment(testbed.Memo("sandbox:wrong-amount")), failsWith(pb.Reason_REASON_SETTLEMENT_MISMATCH))
	paidAlready = reaching(aPayment(), comesToAnEnd)

	endsTerminated = process.Rejected(pb.Reason_REASON_TERMINATED)
)

var timedOutPayments = []leftover{
	{"unknown-approved", ofUnknown, says(theOperator, approve), process.Completed, -100},
	{"unknown-rejected", ofUnknown, isGivenUp, settlementDeclined, 0},
	{"unknown-retried", ofUnknown, inTurn(says(theOperator, retry), partnerSays(testbed.Settled)), process.Completed, -100},
	{"unknown-declined-late", ofUnknown, partnerSays(testbed.Declined), settlementDeclined, 0},
}

var waitingPayments = []leftover{
	{"approved", toApprove, says(theApprover, approve), process.Completed, -100},
	{"not-approved", toApprove, says(theApprover, reject), approvalRejected, 0},
	{"cancelled", toApprove, isCancelled, process.Cancelled, 0},
	{"started-again", toApprove, inTurn(isStartedAgain, says(theApprover, approve)), process.Completed, -100},
	{
		"half-approved", reaching(aPayment(testbed.Amount("50000")), waitsFor(approval), says(theApprover, approve)),
		says(theSecondApprover, approve), process.Completed, -50_000,
	},
	{
		"cleared-early", reaching(aPayment(testbed.NeedsApproval, testbed.Sanctioned), waitsFor(approval), isClearedEarly),
		says(theApprover, approve), process.Completed, -100,
	},
	{"cleared", toClear, says(theAnalyst, approve), process.Completed, -100},
	{"not-cleared", toClear, says(theAnalyst, reject), complianceRejected, 0},
	{"settled", toSettle, inTurn(isStartedAgain, partnerSays(testbed.Settled)), process.Completed, -100},
	{"declined", toSettle, partnerSays(testbed.Declined), settlementDeclined, 0},
	{"settled-by-operator", toSettle, says(theOperator, approve), process.Completed, -100},
	{"mismatch-approved", mismatched, says(theOperator, approve), process.Completed, -100},
	{"unrecorded", overflowsTheRailsBook, inTurn(makesRoomInTheRailsBook, says(theOperator, retry)), process.Completed, 0},
	{"terminated-unsent", reaching(toApprove, isTerminated), isGivenUp, endsTerminated, 0},
	{"terminated-sent", reaching(toSettle, isTerminated), says(theOperator, approve), process.Completed, -100},
	{"terminated-mismatch", reaching(mismatched, isTerminated), says(theOperator, approve), process.Completed, -100},
}

func isStartedAgain(u *upgrade, s *pb.Status) {
	order := s.GetPayment()
	res, err := u.Maker.TryPay(s.GetId(), payee(order.GetBeneficiary().GetName()), testbed.ToAccountOf(s.GetId()), testbed.Memo(order.GetMemo()),
		func(p *pb.Payment) { p.RequireApproval = order.GetRequireApproval() })
	require.NoError(u.T, err)
	assert.False(u.T, res.GetCreated())
	assert.Equal(u.T, s.GetReference(), res.GetStatus().GetReference())
}

func isClearedEarly(u *upgrade, s *pb.Status) {
	require.Equal(u.T, process.Held, u.Analyst.Outcome(&pb.DecideRequest{Id: s.GetId(), Wait: compliance, Verdict: approve, Clears: []string{sandbox.HitID}}))
}

// overflowsTheRailsBook has the ledger refuse a payment: the rail says that it moved the most that a book can hold.
func overflowsTheRailsBook(u *upgrade, id string) *pb.Status {
	reaching(aPayment(drawnOn("usd", "USD")), comesToAnEnd)(u, id+"-before")
	return reaching(aPayment(drawnOn("usd", "USD"), silent), waitsFor(settlement),
		partnerSays(func(s *pb.Status) string {
			return testbed.Event(callback.TransferSettled, s, "9999999999999999.99", "USD")
		}),
		failsWith(pb.Reason_REASON_SETTLEMENT_MISMATCH), says(theOperator, approve), failsWith(pb.Reason_REASON_RECORDING_FAILED))(u, id)
}

func makesRoomInTheRailsBook(u *upgrade, s *pb.Status) {
	u.Maker.AwaitEnd(u.SendBack(u.Maker.Status(s.GetId()+"-before"), "e1", "100", "USD"), process.Completed)
}

var filePayments = []leftover{
	{"file-taken", reaching(byFile, isTaken), bankSays(groupOf("ACSC", "")), process.Completed, 0},
	{"file-debited", reaching(byFile, isTaken), bankSays(debitOf), process.Completed, 0},
	{"file-declined", reaching(byFile, isTaken), bankSays(groupOf("RJCT", "AC01")), settlementDeclined, 0},
	{"file-in-the-outbox", byFile, inTurn(isTaken, bankSays(debitOf)), process.Completed, 0},
	{"file-credit", creditedByFile, bankSays(func(*pb.Status) string { return creditByFile }), process.Completed, 0},
}

var (
	byFile       = reaching(aPayment(drawnOn("chf", "CHF")), waitsFor(settlement))
	creditByFile = booking("CRDT", false, "b1", "demo/chf")
)

func isTaken(u *upgrade, s *pb.Status) {
	require.NoError(u.T, os.Remove(filepath.Join(u.bank.folder, "out", s.GetReference()+".xml")))
}

func groupOf(status, reason string) func(*pb.Status) string {
	return func(s *pb.Status) string { return groupStatus(s, status, reason) }
}

func debitOf(s *pb.Status) string { return booking("DBIT", false, s.GetId(), s.GetReference()) }

func bankSays(report func(*pb.Status) string) move {
	return func(u *upgrade, s *pb.Status) { u.bank.answer(strings.ReplaceAll(report(s), `"EUR"`, `"CHF"`)) }
}

func creditedByFile(u *upgrade, _ string) *pb.Status {
	bankSays(func(*pb.Status) string { return creditByFile })(u, nil)
	return u.Maker.AwaitEnd(u.Maker.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0], process.Completed)
}

// retriedSteps leave activities pending, with the release's inputs.
var retriedSteps = []leftover{
	{"screening", reaching(aPayment(payee("Unscreened")), isRetrying(pb.Step_STEP_SCREEN)), nil, process.Completed, -100},
	{"submitting", reaching(aPayment(payee("Unsent")), isRetrying(pb.Step_STEP_SUBMIT)), nil, process.Completed, -100},
	{"screening-an-applicant", reaching(anApplication("Unscreened"), isRetrying(pb.Step_STEP_SCREEN)), nil, process.Completed, 0},
	{"verifying", reaching(anApplication("Unasked"), isRetrying(pb.Step_STEP_VERIFY)), nil, process.Completed, 0},
	{"screening-a-sender", reaching(aPayIn("eur", "Unscreened"), isRetrying(pb.Step_STEP_SCREEN)), nil, process.Completed, 100},
	{"alerting", reaching(aCriticalRun, says(theOperator, approve), isRetrying(pb.Step_STEP_ALERT)), nil, process.Completed, 0},
	{"crediting-a-return", reaching(aReturn(mismatched, "100"), isRetrying(pb.Step_STEP_CREDIT)), itsPaymentIsResolved, process.Completed, 0},
}

// unreadWork is what the release's server took when it had no worker left.
var unreadWork = []leftover{
	{"not-begun", aPayment(), nil, process.Completed, -100},
	{"approved-unread", approvedUnread, nil, process.Completed, -100},
	{"expiring", aPayment(testbed.NeedsApproval, testbed.ExpiresIn(time.Second)), nil, approvalExpired, 0},
}

func approvedUnread(u *upgrade, id string) *pb.Status {
	s := u.Maker.Pay(id, testbed.NeedsApproval)
	res, err := u.Approver.TryDecide(id, approval, approve)
	require.NoError(u.T, err)
	require.Equal(u.T, process.Pending, res.GetOutcome())
	return s
}
