package console

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

type fact struct{ Label, Value, URL string }

// facts are the labelled details of a process.
type facts []fact

func (f *facts) add(label, value string) { f.link(label, value, "") }

// link leaves out a fact with nothing in it.
func (f *facts) link(label, value, to string) {
	if value != "" {
		*f = append(*f, fact{label, value, to})
	}
}

func (f *facts) count(label string, n int64) {
	if n > 0 {
		f.add(label, strconv.FormatInt(n, 10))
	}
}

func factsOf(s *pb.Status) (f facts) {
	sibling := "/processes/" + s.GetOrg() + "/"
	account := cmp.Or(s.GetPayment().GetAccount(), s.GetCase().GetAccount(), s.GetReturn().GetAccount())
	f.link("Account", account, "/accounts/"+s.GetOrg()+"/"+account)
	switch p := s.GetProcess().(type) {
	case *pb.Status_Payment:
		f.payment(p.Payment, sibling)
	case *pb.Status_Onboarding:
		f.onboarding(p.Onboarding)
	case *pb.Status_Case:
		f.staffCase(p.Case, sibling)
	case *pb.Status_PayIn:
		f.add("Sender", partyText(p.PayIn.GetSender()))
		f.add("Addressed to", p.PayIn.GetOrg()+"/"+p.PayIn.GetAccount())
		f.add("Transfer", joined(" ", p.PayIn.GetRail(), p.PayIn.GetTransferId()))
	case *pb.Status_Return:
		f.link("Payment", p.Return.GetPayment(), sibling+p.Return.GetPaymentReference())
		f.add("Paid", amount(p.Return.GetPaid()))
		f.add("Bank's reason", p.Return.GetReason())
	case *pb.Status_Reconciliation:
		f.reconciliation(p.Reconciliation)
	case *pb.Status_Watcher:
		f.watcher(p.Watcher)
	}
	f.add("Id", s.GetId())
	f.add("Reference", s.GetReference())
	f.add("Started by", strings.Join(process.StarterOf(s), " through "))
	return f
}

func (f *facts) payment(p *pb.Payment, sibling string) {
	to := p.GetBeneficiary()
	f.add("Amount", amount(p.GetAmount()))
	f.add("Beneficiary", to.GetName())
	f.add("IBAN", to.GetIban())
	f.add("Routing number", to.GetRoutingNumber())
	f.add("Account number", to.GetAccountNumber())
	f.add("Memo", p.GetMemo())
	f.add("Rail", p.GetRail())
	f.add("Bank moved", amount(p.GetSettledAmount()))
	for _, id := range p.GetReturns() {
		f.link("Return", id, sibling+url.PathEscape(id))
	}
}

func (f *facts) onboarding(o *pb.Onboarding) {
	f.add("New account", o.GetAccount()+", in "+o.GetCurrency())
	f.add("Holder", partyText(o.GetHolder()))
	for _, owner := range o.GetOwners() {
		f.add("Owner", partyText(owner))
	}
	if o.GetReferred() {
		f.add("Verification", "Referred for a review")
	}
	for _, q := range o.GetQuestions() {
		f.add("Question", q.GetQuestion())
		f.add("Answer", q.GetAnswer())
	}
}

func (f *facts) staffCase(c *pb.Case, sibling string) {
	f.link("About", c.GetAbout(), sibling+c.GetAboutReference())
	if c.GetUnfreeze() {
		f.add("If cleared", "The account is unfrozen")
	}
	f.add("Correction", correctionText(c.GetProposal()))
	f.add("Proposed by", strings.Join(c.GetProposedBy(), " through "))
	f.add("Ledger refused", c.GetCorrectionRefused())
}

func (f *facts) reconciliation(r *pb.Reconciliation) {
	t := r.GetTally()
	f.add("Unreadable", r.GetProblem())
	f.add("Checked", fmt.Sprintf("%d of %d lines", r.GetChecked(), r.GetLines()))
	f.count("Matched", t.GetMatched())
	f.count("Seen before", t.GetSeenBefore())
	f.count("Not booked yet", r.GetPending())
	f.count("Another amount", t.GetOtherAmount())
	f.count("At the bank only", t.GetBankOnly())
	f.count("In the ledger only", t.GetLedgerOnly())
	f.count("Duplicate", t.GetDuplicate())
	f.count("Out of balance", t.GetOutOfBalance())
	f.count("Open breaks", t.GetOpenBreaks())
}

func (f *facts) watcher(w *pb.Watcher) {
	f.add("Finding", w.GetFinding())
	f.add("Problem", w.GetProblem())
	if w.GetAlert() != pb.Alert_ALERT_UNSPECIFIED {
		f.add("Alert", label(w.GetAlert()))
	}
	f.add("Instruction", w.GetInstruction())
	f.add("Planner", w.GetPlanner())
	f.count("Steps", int64(w.GetSteps()))
	f.count("Tokens", w.GetTokens())
}
