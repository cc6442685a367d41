package e2e

import (
	"fmt"
	"net/http"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func anApplication(holder string) leaving {
	return starting(func(id string) *pb.StartRequest { return testbed.Application(id, holder+" "+id) }, theMaker)
}

var (
	toVerify = reaching(anApplication("Silent"), waitsFor(verification))
	toReview = reaching(anApplication("Review"), waitsFor(compliance))
)

var waitingOnboardings = []leftover{
	{"verified", toVerify, partnerSays(func(s *pb.Status) string { return verified(callback.VerificationPassed, s) }), process.Completed, 0},
	{"reviewed", toReview, says(theAnalyst, approve), process.Completed, 0},
	{"listed", reaching(anApplication("Sanctioned"), waitsFor(compliance)), says(theAnalyst, reject), complianceRejected, 0},
	{
		"asked", reaching(toReview, says(theAnalyst, process.Ask, func(d *pb.DecideRequest) { d.Question = "Who owns you?" }), waitsFor(information)),
		inTurn(says(theMaker, process.Answer), waitsFor(compliance), says(theAnalyst, approve)), process.Completed, 0,
	},
	{"terminated-onboarding", reaching(toVerify, isTerminated), says(theOperator, reject), endsTerminated, 0},
}

func aPayIn(account, sender string) leaving {
	return func(u *upgrade, id string) *pb.Status { return u.Operator.Status(u.PayIn(id, account, sender+" "+id)) }
}

var fromAListedSender = reaching(aPayIn("eur", "Sanctioned"), waitsFor(compliance))

var waitingPayIns = []leftover{
	{"sender-cleared", fromAListedSender, says(theAnalyst, approve), process.Completed, 100},
	{"sender-blocked", fromAListedSender, says(theAnalyst, reject), complianceRejected, 0},
	{
		"directed", reaching(aPayIn("nope", "Ada"), failsWith(pb.Reason_REASON_ACCOUNT_UNKNOWN)),
		says(theOperator, approve, func(d *pb.DecideRequest) { d.Account = "demo/eur" }), process.Completed, 100,
	},
	{
		"left-in-suspense", reaching(aPayIn("usd", "Ada"), failsWith(pb.Reason_REASON_CURRENCY_MISMATCH)),
		says(theOperator, reject), process.Rejected(pb.Reason_REASON_LEFT_IN_SUSPENSE), 0,
	},
	{
		"terminated-pay-in", reaching(fromAListedSender, isTerminated),
		inTurn(says(theOperator, retry), waitsFor(compliance), says(theAnalyst, approve)), process.Completed, 100,
	},
}

func aReturn(payment leaving, value string) leaving {
	return func(u *upgrade, id string) *pb.Status {
		return u.Operator.Status(u.SendBack(payment(u, id), "e1", value, "EUR"))
	}
}

func itsPaymentIsResolved(u *upgrade, s *pb.Status) {
	says(theOperator, approve)(u, u.Operator.Status(s.GetReturn().GetPayment()))
}

var tooMuchBack = reaching(aReturn(paidAlready, "101"), failsWith(pb.Reason_REASON_RETURN_MISMATCH))

var waitingReturns = []leftover{
	{"excess-approved", tooMuchBack, says(theOperator, approve), process.Completed, 0},
	{
		"terminated-return", reaching(tooMuchBack, isTerminated),
		inTurn(says(theOperator, retry), failsWith(pb.Reason_REASON_RETURN_MISMATCH), says(theOperator, reject)),
		process.Rejected(pb.Reason_REASON_RETURN_REJECTED), -100,
	},
}

func anInvestigation(account string, unfreeze bool) leaving {
	request := func(id string) *pb.StartRequest {
		return testbed.CaseOf(id, &pb.Case{Account: account, Unfreeze: unfreeze})
	}
	return reaching(starting(request, theAnalyst), waitsFor(compliance))
}

func aFee(id string) *pb.StartRequest {
	return testbed.CaseOf(id, &pb.Case{Correction: proposal(nil, "demo/eur", "platform/suspense-eur", "7").GetCorrection()})
}

// aContradiction is the case that Sluice opens when the rail declines a payment that it has settled.
func aContradiction(u *upgrade, id string) *pb.Status {
	paid := paidAlready(u, id)
	partnerSays(testbed.Declined)(u, paid)
	return u.Operator.AwaitWait("case~"+paid.GetReference()+"~declined", resolution)
}

func proposesARefund(d *pb.DecideRequest) {
	d.Correction = proposal(nil, "platform/rail-eur", "demo/eur", "100").GetCorrection()
}

func (u *upgrade) startOnThePlatform(id, process string) *pb.Status {
	u.call(u.Operator, http.MethodPost, "/v1/orgs/platform/workflows", fmt.Sprintf(`{"id": %q, %s}`, id, process))
	return u.Operator.In("platform").Status(id)
}

func aStatementWithAFee(u *upgrade, id string) *pb.Status {
	body := u.call(u.Operator, http.MethodPost, "/v1/orgs/platform/statements", fmt.Sprintf(
		`<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt><Id>%[1]s</Id>
		<Acct><Id><IBAN>NL91ABNA0417164300</IBAN></Id><Ccy>CHF</Ccy></Acct>
		<Ntry><Amt Ccy="CHF">0.35</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-03-01</Dt></BookgDt><AcctSvcrRef>%[1]s</AcctSvcrRef></Ntry>
		</Stmt></BkToCstmrStmt></Document>`, id))
	return u.startOnThePlatform(id, fmt.Sprintf(`"reconciliation": {"file": %q}`, testbed.DecodeJSON[struct{ File string }](u.T, body).File))
}

func aRun(u *upgrade, id string) *pb.Status { return u.startOnThePlatform(id, `"watcher": {}`) }

var (
	withABreak = reaching(aStatementWithAFee, waitsFor(resolution))
	// The failed payments make every run critical.
	aCriticalRun = reaching(aRun, waitsFor(approval))
)

var staffsWork = []leftover{
	{"freezing", anInvestigation("suspect", false), says(theAnalyst, reject), accountFrozen, 0},
	{"froze", reaching(anInvestigation("frozen", false), says(theAnalyst, reject), comesToAnEnd), theFreezeHolds, accountFrozen, 0},
	{"thawing", anInvestigation("frozen", true), inTurn(says(theSecondAnalyst, approve), comesToAnEnd), process.Completed, 0},
	{"for-a-frozen-account", reaching(aPayIn("frozen", "Ada"), failsWith(pb.Reason_REASON_ACCOUNT_FROZEN)), says(theOperator, approve), process.Completed, 0},
	{"fee", reaching(starting(aFee, theOperator), waitsFor(resolution)), says(theSecondOperator, approve), process.Completed, -7},
	{
		"contradicted", aContradiction,
		inTurn(says(theOperator, process.Propose, proposesARefund), waitsFor(resolution), says(theSecondOperator, approve)), process.Completed, 0,
	},
	{
		"terminated-case", reaching(anInvestigation("eur", false), isTerminated),
		inTurn(says(theOperator, retry), waitsFor(compliance), says(theAnalyst, approve)), process.Completed, 0,
	},
	{"with-a-break", withABreak, says(theOperator, approve), process.Completed, 0},
	{
		"terminated-reconciliation", reaching(withABreak, isTerminated),
		inTurn(says(theOperator, retry), waitsFor(resolution), says(theOperator, approve)), process.Completed, 0,
	},
	{"alert-approved", aCriticalRun, says(theOperator, approve), process.Completed, 0},
	{"terminated-run", reaching(aCriticalRun, isTerminated), says(theOperator, reject), endsTerminated, 0},
}

func theFreezeHolds(u *upgrade, _ *pb.Status) {
	u.Maker.AwaitEnd(u.Maker.Pay("from-a-frozen-account", drawnOn("frozen", "EUR")).GetId(), accountFrozen)
}

// endedProcesses had ended under the release, and still count.
var endedProcesses = []leftover{
	{"paid", paidAlready, isStartedAgain, process.Completed, -100},
	{"returned-later", paidAlready, comesBack("e1", "100"), returned, 0},
	{"returned-in-parts", reaching(paidAlready, comesBack("e1", "60")), inTurn(comesBack("e1", "60"), comesBack("e2", "40")), returned, 0},
	{"remembered", reaching(toClear, says(theAnalyst, approve), comesToAnEnd), theClearanceHolds, process.Completed, -200},
	{"credited", reaching(aPayIn("eur", "Ada"), comesToAnEnd), func(u *upgrade, _ *pb.Status) { aPayIn("eur", "Ada")(u, "credited") }, process.Completed, 100},
	{"opened", reaching(anApplication("Acme"), comesToAnEnd), nil, process.Completed, 0},
	{"too-poor", reaching(aPayment(testbed.Amount("9000000")), comesToAnEnd), nil, process.Rejected(pb.Reason_REASON_INSUFFICIENT_FUNDS), 0},
}

func comesBack(id, value string) move {
	return func(u *upgrade, s *pb.Status) { u.Maker.AwaitEnd(u.SendBack(s, id, value, "EUR"), process.Completed) }
}

func theClearanceHolds(u *upgrade, s *pb.Status) {
	name := payee(s.GetPayment().GetBeneficiary().GetName())
	u.Maker.Pay("to-a-cleared-name", name, testbed.ToAccountOf(s.GetId()))
	u.Maker.AwaitEnd("to-a-cleared-name", process.Completed)

	u.Maker.Pay("to-another-account", name, testbed.ToAccountOf("another"))
	u.Maker.AwaitWait("to-another-account", compliance)
	u.Analyst.Decide("to-another-account", compliance, reject)
	u.Maker.AwaitEnd("to-another-account", complianceRejected)
}
