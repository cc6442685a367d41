package display

import (
	"cmp"
	"fmt"
	"strconv"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Fact is a labelled detail.
type Fact struct {
	Label, Value string
	// Account or Process is the ORG/ID of what the value names, if it names one.
	Account, Process string
}

// Facts leaves out a fact with nothing in it.
type Facts []Fact

// Add adds a fact that names nothing else.
func (f *Facts) Add(label, value string) { f.put(Fact{Label: label, Value: value}) }

func (f *Facts) link(label, value, to string) { f.put(Fact{Label: label, Value: value, Process: to}) }

func (f *Facts) put(fact Fact) {
	if fact.Value != "" {
		*f = append(*f, fact)
	}
}

func (f *Facts) count(label string, n int64) {
	if n > 0 {
		f.Add(label, strconv.FormatInt(n, 10))
	}
}

// FactsOf lists the details that belong to a process's kind.
func FactsOf(s *pb.Status) (f Facts) {
	sibling := s.GetOrg() + "/"
	account := cmp.Or(s.GetPayment().GetAccount(), s.GetCase().GetAccount(), s.GetReturn().GetAccount())
	f.put(Fact{Label: "Account", Value: account, Account: sibling + account})
	switch p := s.GetProcess().(type) {
	case *pb.Status_Payment:
		f.payment(p.Payment, sibling)
	case *pb.Status_Onboarding:
		f.onboarding(p.Onboarding)
	case *pb.Status_Case:
		f.staffCase(p.Case, sibling)
	case *pb.Status_PayIn:
		f.Add("Sender", partyText(p.PayIn.GetSender()))
		f.Add("Addressed to", p.PayIn.GetOrg()+"/"+p.PayIn.GetAccount())
		f.Add("Transfer", joined(" ", p.PayIn.GetRail(), p.PayIn.GetTransferId()))
		f.Add("May be the same as", p.PayIn.GetResembles())
		f.Add("Directed from", p.PayIn.GetDirectedFrom())
	case *pb.Status_Return:
		f.link("Payment", p.Return.GetPayment(), sibling+p.Return.GetPaymentReference())
		f.Add("Paid", Amount(p.Return.GetPaid()))
		f.Add("Bank's reason", p.Return.GetReason())
	case *pb.Status_Reconciliation:
		f.reconciliation(p.Reconciliation)
	case *pb.Status_Watcher:
		f.watcher(p.Watcher)
	}
	return f
}

func (f *Facts) payment(p *pb.Payment, sibling string) {
	to := p.GetBeneficiary()
	f.Add("Amount", Amount(p.GetAmount()))
	f.Add("Beneficiary", to.GetName())
	f.Add("IBAN", to.GetIban())
	f.Add("Routing number", to.GetRoutingNumber())
	f.Add("Account number", to.GetAccountNumber())
	f.Add("Memo", p.GetMemo())
	f.Add("Rail", p.GetRail())
	f.Add("Bank moved", Amount(p.GetSettledAmount()))
	f.Add("Came back", Amount(p.GetReturnedAmount()))
	for _, id := range p.GetReturns() {
		f.link("Return", id, sibling+id)
	}
}

func (f *Facts) onboarding(o *pb.Onboarding) {
	f.Add("New account", o.GetAccount()+", in "+o.GetCurrency())
	f.Add("Holder", partyText(o.GetHolder()))
	for _, owner := range o.GetOwners() {
		f.Add("Owner", partyText(owner))
	}
	if o.GetReferred() {
		f.Add("Verification", "Referred for a review")
	}
	for _, q := range o.GetQuestions() {
		f.Add("Question", q.GetQuestion())
		f.Add("Answer", q.GetAnswer())
	}
}

func (f *Facts) staffCase(c *pb.Case, sibling string) {
	f.link("About", c.GetAbout(), sibling+c.GetAboutReference())
	if c.GetUnfreeze() {
		f.Add("If cleared", "The account is unfrozen")
	}
	f.Add("Correction", Correction(c.GetProposal()))
	f.Add("Proposed by", process.Person(c.GetProposedBy()).String())
	f.Add("Ledger refused", c.GetCorrectionRefused())
}

func (f *Facts) reconciliation(r *pb.Reconciliation) {
	t := r.GetTally()
	f.Add("Unreadable", r.GetProblem())
	f.Add("Checked", fmt.Sprintf("%d of %d lines", r.GetChecked(), r.GetLines()))
	f.count("Matched", t.GetMatched())
	f.count("Seen before", t.GetSeenBefore())
	f.count("Not booked yet", r.GetPending())
	f.count("Another amount", t.GetOtherAmount())
	f.count("At the bank only", t.GetBankOnly())
	f.count("In the ledger only", t.GetLedgerOnly())
	f.count("Duplicate", t.GetDuplicate())
	f.count("Out of balance", t.GetOutOfBalance())
	f.count("Not our account", t.GetOtherAccount())
	f.count("Open breaks", t.GetOpenBreaks())
	f.count("Open elsewhere", t.GetOpenElsewhere())
	for _, id := range t.GetOpenIn() {
		f.link("Open in", id, string(process.Platform)+"/"+id)
	}
}

func (f *Facts) watcher(w *pb.Watcher) {
	f.Add("Finding", w.GetFinding())
	f.Add("Problem", w.GetProblem())
	if w.GetAlert() != pb.Alert_ALERT_UNSPECIFIED {
		f.Add("Alert", process.Word(w.GetAlert()))
	}
	f.Add("Instruction", w.GetInstruction())
	f.Add("Planner", w.GetPlanner())
	f.count("Steps", int64(w.GetSteps()))
	f.count("Tokens", w.GetTokens())
}
