package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// description says what a process is about: in a line, and in labelled rows.
type description struct {
	summary string
	rows    [][]string
}

// add leaves out a row with nothing in it.
func (d *description) add(label, value string) {
	if value != "" {
		d.rows = append(d.rows, []string{label, value})
	}
}

func describe(s *pb.Status) (d description) {
	switch content := s.GetProcess().(type) {
	case *pb.Status_Payment:
		d.payment(content.Payment)
	case *pb.Status_Onboarding:
		d.onboarding(content.Onboarding)
	case *pb.Status_Case:
		d.staffCase(content.Case)
	case *pb.Status_Reconciliation:
		d.reconciliation(content.Reconciliation)
	case *pb.Status_Watcher:
		d.watcher(content.Watcher)
	case *pb.Status_PayIn:
		in := content.PayIn
		d.summary = fmt.Sprintf("%s from %s to %s", amountText(in.GetAmount()), cmp.Or(in.GetSender().GetName(), "an unnamed sender"), in.GetAccount())
	case *pb.Status_Return:
		d.summary = fmt.Sprintf("%s of payment %s", amountText(content.Return.GetAmount()), content.Return.GetPayment())
		d.add("Rail's reason", content.Return.GetReason())
	}
	for _, hit := range slices.Concat(s.GetPayment().GetHits(), s.GetOnboarding().GetHits(), s.GetPayIn().GetHits()) {
		text := fmt.Sprintf("%s resembles %s (%.2f): %s", hit.GetScreened(), hit.GetName(), hit.GetScore(), hit.GetWhy())
		if hit.GetCleared() != nil {
			text += "; cleared before by " + hit.GetCleared().GetClearedBy()
		}
		d.add("Hit "+hit.GetId(), text)
	}
	return d
}

func (d *description) payment(p *pb.Payment) {
	to := p.GetBeneficiary()
	d.summary = fmt.Sprintf("%s from %s to %s", amountText(p.GetAmount()), p.GetAccount(), to.GetName())
	d.add("To", cmp.Or(to.GetIban(), to.GetRoutingNumber()+" "+to.GetAccountNumber()))
	d.add("Memo", p.GetMemo())
	if settled := p.GetSettledAmount(); settled != nil && amountText(settled) != amountText(p.GetAmount()) {
		d.add("Rail moved", amountText(settled))
	}
	if p.GetReturnedAmount() != nil {
		d.add("Came back", amountText(p.GetReturnedAmount())+", by "+strings.Join(p.GetReturns(), ", "))
	}
}

func (d *description) onboarding(o *pb.Onboarding) {
	d.summary = fmt.Sprintf("%s account %s for %s, %s", o.GetCurrency(), o.GetAccount(), o.GetHolder().GetName(), o.GetHolder().GetCountry())
	for _, owner := range o.GetOwners() {
		d.add("Owner", owner.GetName())
	}
	if o.GetReferred() {
		d.add("Verification", "asked for a review")
	}
	for _, q := range o.GetQuestions() {
		d.add("Question", q.GetQuestion())
		d.add("Answer", q.GetAnswer())
	}
}

func (d *description) staffCase(c *pb.Case) {
	d.summary = c.GetTitle()
	d.add("Account", c.GetAccount())
	if c.GetUnfreeze() {
		d.add("If cleared", "the account is unfrozen")
	}
	if p := c.GetProposal(); p != nil {
		d.add("Correction", fmt.Sprintf("%s from %s to %s, proposed by %s",
			amountText(p.GetAmount()), p.GetFrom(), p.GetTo(), strings.Join(c.GetProposedBy(), " through ")))
	}
	d.add("Ledger refused", c.GetCorrectionRefused())
}

func (d *description) reconciliation(r *pb.Reconciliation) {
	d.summary = fmt.Sprintf("%s, %d lines", cmp.Or(r.GetName(), r.GetFile()[:12]), r.GetLines())
	d.add("Unreadable", r.GetProblem())
	count := func(label string, n int64) {
		if n > 0 {
			d.add(label, strconv.FormatInt(n, 10))
		}
	}
	t := r.GetTally()
	count("Matched", t.GetMatched())
	count("Seen before", t.GetSeenBefore())
	count("Not booked yet", r.GetPending())
	count("Another amount", t.GetOtherAmount())
	count("At the bank only", t.GetBankOnly())
	count("In the ledger only", t.GetLedgerOnly())
	count("Duplicate", t.GetDuplicate())
	count("Out of balance", t.GetOutOfBalance())
	count("Open breaks", t.GetOpenBreaks())
}

func (d *description) watcher(w *pb.Watcher) {
	d.summary = "looking"
	if w.GetSeverity() != pb.Severity_SEVERITY_UNSPECIFIED {
		d.summary = process.Word(w.GetSeverity())
	}
	d.add("Instruction", w.GetInstruction())
	if w.GetPlanner() != "" {
		d.add("Planner", fmt.Sprintf("%s: %d steps, %d tokens", w.GetPlanner(), w.GetSteps(), w.GetTokens()))
	}
	d.add("Problem", w.GetProblem())
	d.add("Finding", w.GetFinding())
	if w.GetAlert() != pb.Alert_ALERT_UNSPECIFIED {
		d.add("Alert", process.Word(w.GetAlert()))
	}
}
