package chaos

import (
	"fmt"
	"math/rand/v2"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// errand is one client's business: a process, and any that follow from it.
type errand struct {
	*campaign
	*rand.Rand
	id                string
	number, decisions int
}

type errandSort struct {
	share int
	run   func(*errand)
}

// errands holds each sort with its share.
var errands = []errandSort{
	{3, paying()},
	{3, paying(testbed.Memo("sandbox:decline"))},
	{2, paying(testbed.Memo("sandbox:silent"))},
	{1, paying(testbed.Memo("sandbox:silent sandbox:timeout"))},
	{3, paying(testbed.Memo("sandbox:duplicate"))},
	{3, paying(testbed.Memo("sandbox:timeout"))},
	{3, paying(testbed.Memo("sandbox:early"))},
	{3, paying(testbed.Memo("sandbox:wrong-amount"))},
	{3, paying(testbed.Memo("sandbox:return"))},
	{1, paying(testbed.Amount("900000000"))},
	{5, paying(testbed.NeedsApproval)},
	{2, paying(testbed.NeedsApproval, testbed.ExpiresIn(500*time.Millisecond))},
	{3, paying(testbed.Sanctioned)},
	{3, paying(testbed.NeedsApproval, testbed.Sanctioned)},
	{1, paying(testbed.ExpiresIn(500*time.Millisecond), testbed.Sanctioned)},
	{3, (*errand).payUnderAnotherName},
	{2, (*errand).payInParts},
	{2, (*errand).payTwice},
	{4, (*errand).payAndCancel},
	{2, (*errand).payAndCancelInFlight},
	{3, (*errand).payAndDecideEarly},
	{3, (*errand).payAndGetItBack},
	{6, (*errand).onboard},
	{6, (*errand).payIn},
	{12, (*errand).payByFile},
	{8, (*errand).depositByFile},
	{2, (*errand).freeze},
	{2, (*errand).correct},
	{2, (*errand).payBatch},
	{1, (*errand).payBatchAndKill},
	{1, (*errand).payBatchByFile},
	{1, (*errand).rejectBatch},
	{1, (*errand).cancelBatch},
	{1, (*errand).terminateBatch},
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (e *errand) oneIn(n int) bool { return e.IntN(n) == 0 }

// part is one of the processes that an errand runs at once.
func (e *errand) part(nth int) *errand {
	id := fmt.Sprint(e.id, "-", nth)
	return &errand{campaign: e.campaign, Rand: e.dice(id), id: id, number: e.number}
}

// sum picks an account, and an amount that it can always pay.
func (e *errand) sum() (account string, sum money.Amount) {
	account = oneOf(e.Rand, "eur", "eur", "usd", "jpy")
	currency, _ := money.ParseCurrency(account)
	return account, money.Amount{Minor: 100 + e.Int64N(9900), Currency: currency}
}

func (e *errand) begin(by person, req *pb.StartRequest) {
	req.Org = "demo"
	copies := 1
	if e.oneIn(8) {
		copies = 2
		e.mishaps.add("Start sent twice at once")
	}
	testbed.Concurrently(copies, func(int) { e.start(by, req) })
}

func (e *errand) order(changes ...func(*pb.Payment)) {
	p := testbed.Payment(changes...)
	account, sum := e.sum()
	if p.GetAmount().GetValue() != testbed.Payment().GetAmount().GetValue() {
		sum, _ = sum.Currency.Parse(p.GetAmount().GetValue())
	}
	p.Account, p.Amount = account, sum.Proto()
	if sum.Currency == "EUR" {
		p.Scheme = pb.Scheme_SCHEME_SEPA_INSTANT // a house bank has the usual scheme
	}
	p.Beneficiary.Name += " " + e.id
	p.Beneficiary.Iban = e.ownIBAN()
	e.begin(e.maker, &pb.StartRequest{Id: e.id, Process: &pb.StartRequest_Payment{Payment: p}})
}

func paying(changes ...func(*pb.Payment)) func(*errand) {
	return func(e *errand) {
		e.order(changes...)
		e.follow(e.id)
	}
}

func (e *errand) payAndCancel() {
	e.order()
	// Most come too late, and some of those during the final write.
	e.race(600*time.Millisecond, e.cancellation(), e.cancellation(), e.cancellation())
	e.follow(e.id)
}

func (e *errand) payAndCancelInFlight() { paying(testbed.Memo(cancelInFlight + e.id))(e) }

func (e *errand) payAndDecideEarly() {
	e.order(testbed.NeedsApproval, testbed.Sanctioned)
	verdict := func() pb.Verdict {
		return oneOf(e.Rand, process.Approve, process.Approve, process.Approve, process.Reject)
	}
	e.mishaps.add("decisions sent before their waits")
	e.race(20*time.Millisecond,
		ballot{e.analysts[0], &pb.DecideRequest{Id: e.id, Wait: pb.Wait_WAIT_COMPLIANCE, Verdict: verdict(), Clears: []string{sandbox.HitID}}},
		ballot{e.approvers[0], &pb.DecideRequest{Id: e.id, Wait: pb.Wait_WAIT_APPROVAL, Verdict: verdict()}})
	e.follow(e.id)
}

func (e *errand) payAndGetItBack() {
	e.order()
	s := e.follow(e.id)
	if !payments.Paid(s) {
		return
	}
	reference, back := process.ReferenceOf(s), money.Of(s.GetPayment().GetAmount())
	back.Minor /= oneOf[int64](e.Rand, 1, 2)
	e.tellPartner("/transfers/"+string(reference)+"/return", returnID(reference, e.id), callback.Data{ID: e.id, Amount: back})
}

func (e *errand) payIn() {
	account, sum := e.sum()
	e.tellPartner("/incoming", payInID(e.id), callback.Data{
		ID: e.id, Amount: sum, Org: "demo", Account: process.AccountID(oneOf(e.Rand, account, account, account, "unheard-of")),
		Sender: callback.Sender{Name: oneOf(e.Rand, "Ada ", "Ada ", "Sanctioned ") + e.id},
	})
}

// tellPartner has the partner send money, and follows the process that its callback starts.
func (e *errand) tellPartner(path, id string, data callback.Data) {
	if err := e.partner.direct.Post(e.ctx, path, nil, data, nil); err != nil {
		e.found(checkAnswers, "the sandbox's %s: %v", path, err)
		return
	}
	e.promises.locked(func() { e.promises.incoming[id] = data.Amount })
	e.follow(id)
}

func (e *errand) onboard() {
	holder := oneOf(e.Rand, "Acme", "Acme", "Unverified", "Review", "Silent", "Sanctioned")
	e.begin(e.maker, testbed.Application(e.id, fmt.Sprintf("%s %s Ltd", holder, e.id), "Acme Holdings"))
	if e.oneIn(6) {
		e.race(300*time.Millisecond, e.cancellation())
	}
	e.follow(e.id)
}

// lift ends the id of a case that unfreezes. The first analyst opens those.
const lift = "-lift"

// freeze stops the account usd under the payments that are using it, and lets it go again.
func (e *errand) freeze() {
	e.begin(e.analysts[0], testbed.CaseOf(e.id, &pb.Case{Account: "usd"}))
	if e.follow(e.id).GetState() == pb.State_STATE_REJECTED {
		e.begin(e.analysts[0], testbed.CaseOf(e.id+lift, &pb.Case{Account: "usd", Unfreeze: true}))
		e.follow(e.id + lift)
	}
}

func (e *errand) correct() {
	fee := &pb.Correction{From: "demo/eur", To: "platform/suspense-eur", Amount: &pb.Money{Value: "1.00", Currency: "EUR"}}
	e.begin(e.operators[0], testbed.CaseOf(e.id, &pb.Case{Correction: fee}))
	e.follow(e.id)
}
