package payments

import (
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string {
	return display.Amount(s.GetPayment().GetAmount()) + " to " + payee(s.GetPayment())
}

func payee(p *pb.Payment) string {
	if own := p.GetBeneficiary().GetAccount(); own != "" {
		return "account " + own
	}
	return p.GetBeneficiary().GetName()
}

// Account implements process.Kind.
func (Kind) Account(s *pb.Status) string { return s.GetPayment().GetAccount() }

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	p := s.GetPayment()
	to := p.GetBeneficiary()
	f.Add("Amount", display.Amount(p.GetAmount()))
	f.Add("Beneficiary", to.GetName())
	f = append(f, ControlFacts(s, p.GetAmount(), p.GetRequireApproval(), p.GetWarnings())...)
	f.Add("IBAN", to.GetIban())
	f.Add("Routing number", to.GetRoutingNumber())
	f.Add("Sort code", to.GetSortCode())
	f.Add("Account number", to.GetAccountNumber())
	f.Add("Account type", display.AccountType(to.GetAccountType()))
	f.Put(process.Fact{Label: "To account", Value: to.GetAccount(), Account: s.GetOrg() + "/" + to.GetAccount()})
	f.Add("BIC", to.GetBic())
	at := to.GetAddress()
	f.Add("Address", display.Joined(", ", at.GetStreet(), at.GetBuilding(), at.GetPostalCode(), at.GetTown(), at.GetRegion(), at.GetCountry()))
	f.Add("Payer", p.GetPayer())
	f.Add("Memo", p.GetMemo())
	f.Add("Creditor's reference", p.GetCreditorReference())
	f.Add("Purpose", p.GetPurpose())
	f.Add("Scheme", display.Scheme(p.GetScheme()))
	if p.GetExecuteOn() != p.GetExecutionDate() {
		f.Add("Day asked for", p.GetExecuteOn())
	}
	f.Add("Execution date", p.GetExecutionDate())
	f.Add("Rail", p.GetRail())
	f.Add("Bank moved", display.Amount(p.GetSettledAmount()))
	f.Add("Came back", display.Amount(p.GetReturnedAmount()))
	f.Add("Bank's reason", process.ReasonWords(p.GetBankReason()))
	for _, change := range p.GetChanges() {
		f.Add("Notice of change", display.Change(change))
	}
	for _, id := range p.GetReturns() {
		f.Link("Return", id, s.GetOrg(), id)
	}
	return f
}

// Money implements process.Kind.
func (Kind) Money(s *pb.Status) string {
	p := s.GetPayment()
	held := display.Amount(p.GetAmount()) + " is held in account " + p.GetAccount()
	switch {
	case partlyReturned(s):
		return display.Amount(p.GetReturnedAmount()) + " of " + display.Amount(p.GetAmount()) + " came back to account " + p.GetAccount()
	case s.GetState() == pb.State_STATE_RETURNED:
		return display.Amount(p.GetReturnedAmount()) + " came back to account " + p.GetAccount()
	case Paid(s):
		return "Paid to " + payee(p)
	case s.GetReason() == pb.Reason_REASON_BLOCKED:
		return "Blocked: it has left account " + p.GetAccount() + ", and was not paid"
	case process.AwaitsFunds(s):
		return "Nothing is held: account " + p.GetAccount() + " has less than " + display.Amount(p.GetAmount()) + " available"
	case len(s.GetEntries()) == 0 && scheduled(s) && s.GetCancellable():
		return "Still available in account " + p.GetAccount() + ", until the payment is due"
	case len(s.GetEntries()) == 0 && process.Ended(s):
		return "Nothing has left account " + p.GetAccount()
	case len(s.GetEntries()) == 0:
		return "Still available in account " + p.GetAccount()
	case process.Ended(s):
		return "Released, and available in account " + p.GetAccount()
	case p.GetSettledAmount() != nil:
		return held + "; the bank moved " + display.Amount(p.GetSettledAmount())
	case process.Reached(s, process.Stage{Step: pb.Step_STEP_SUBMIT}):
		return held + ", and may have left the bank"
	default:
		return held
	}
}

func partlyReturned(s *pb.Status) bool {
	p := s.GetPayment()
	return s.GetState() == pb.State_STATE_RETURNED && p.GetReturnedAmount() != nil && money.Of(p.GetReturnedAmount()).Minor < money.Of(p.GetAmount()).Minor
}

// Conclusion implements process.Concluder.
func (Kind) Conclusion(s *pb.Status) process.Conclusion {
	switch back := s.GetPayment().GetReturnedAmount(); {
	case !partlyReturned(s):
		return process.Conclusion{}
	case money.Of(back).Minor == 0:
		return process.Conclusion{Detail: "nothing credited"}
	default:
		return process.Conclusion{Word: "partly returned", Detail: display.Amount(back)}
	}
}

func scheduled(s *pb.Status) bool { return s.GetPolicy().GetDue() != nil }

// Stages implements process.Kind.
func (Kind) Stages(s *pb.Status) []process.Stage {
	var stages []process.Stage
	own := s.GetPayment().GetScheme() == pb.Scheme_SCHEME_BOOK
	if s.GetPolicy().GetApprovals() > 0 {
		stages = []process.Stage{{Wait: pb.Wait_WAIT_APPROVAL}}
	}
	if reserve := (process.Stage{Step: pb.Step_STEP_RESERVE}); scheduled(s) {
		stages = append(stages, process.Stage{Wait: pb.Wait_WAIT_SCHEDULE}, reserve)
	} else if !own || len(stages) > 0 {
		stages = slices.Insert(stages, 0, reserve)
	}
	if own {
		return append(stages, process.Stage{Step: pb.Step_STEP_RECORD})
	}
	return append(stages, []process.Stage{{Step: pb.Step_STEP_SCREEN}, {Step: pb.Step_STEP_SUBMIT}, {Wait: pb.Wait_WAIT_SETTLEMENT}, {Step: pb.Step_STEP_RECORD}}...)
}

// Choices implements process.Kind.
func (Kind) Choices(s *pb.Status) process.Choices {
	const twice = "If the bank did pay, the customer can spend it a second time."
	left := process.Meaning{Label: "Approve: the money left", Effect: "The payment is recorded as paid, and the held money leaves the account."}
	switch wait := s.GetWait().GetKind(); {
	case s.GetReason() == pb.Reason_REASON_RELEASE_UNCONFIRMED:
		return process.Choices{Approve: left, Reject: process.Meaning{Label: "Reject: the money did not leave", Effect: "The held money is released. " + twice}}
	case wait == pb.Wait_WAIT_SETTLEMENT || wait == pb.Wait_WAIT_RESOLUTION:
		return process.Choices{Approve: left, Reject: process.Meaning{
			Label:  "Reject: the money did not leave",
			Effect: "The transfer is called back. The held money is released once a second operator agrees, or at once if it never left. " + twice,
		}}
	case wait == pb.Wait_WAIT_APPROVAL && scheduled(s):
		return process.Choices{
			Approve: process.Meaning{Label: "Approve", Effect: "The payment goes on its day, or at once if that has come. Until then it can be cancelled."},
			Reject:  process.Meaning{Label: "Reject", Effect: "The payment ends as rejected. No money is held for it."},
		}
	default:
		goesOn := "The payment goes on. Once it is sent to the bank, it cannot be called back."
		if s.GetPayment().GetScheme() == pb.Scheme_SCHEME_BOOK {
			goesOn = "The money moves to " + payee(s.GetPayment()) + "."
		}
		return process.Choices{
			Approve: process.Meaning{Label: "Approve", Effect: goesOn},
			Reject:  process.Meaning{Label: "Reject", Effect: "The payment ends as rejected, and the held money is released."},
		}
	}
}
