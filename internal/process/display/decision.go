package display

import (
	"cmp"
	"fmt"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

var pastTense = map[pb.Verdict]string{
	process.Approve: "approved", process.Reject: "rejected", process.Retry: "retried", process.Cancel: "cancelled",
	pb.Verdict_VERDICT_REVIEW: "referred", process.Block: "blocked", process.Ask: "question asked", process.Answer: "answered", process.Propose: "correction proposed",
}

// decisions adds to each what it was about, where the decision itself does not say.
func decisions(s *pb.Status) (events []Event) {
	proposal := s.GetCase().GetCorrection()
	for _, d := range s.GetDecisions() {
		e := decisionEvent(d)
		if own := process.ConclusionOf(s); own.Achieved && own.Detail != "" && d.GetVerdict() == process.Reject && d.GetOutcome() == process.Applied {
			e.What = process.Word(d.GetWait()) + ": " + own.Detail
		}
		if cameToNothing(s, d) {
			e.What += " (not carried out)"
		}
		resolves := d.GetWait() == pb.Wait_WAIT_RESOLUTION && (d.GetVerdict() == process.Approve || d.GetVerdict() == process.Reject)
		if resolves {
			e.Detail = Joined(" · ", e.Detail, labelled("the correction of ", Correction(proposal)))
		}
		if resolves && s.GetReconciliation().GetTally() != nil && len(d.GetBreaks()) == 0 {
			e.Detail = Joined(" · ", e.Detail, "all breaks that were still open")
		}
		if d.GetOutcome() == process.Applied && (resolves || d.GetVerdict() == process.Propose) {
			proposal = d.GetCorrection()
		}
		events = append(events, e)
	}
	return events
}

func decisionEvent(d *pb.Decision) Event {
	what := cmp.Or(pastTense[d.GetVerdict()], process.Word(d.GetVerdict()))
	if d.GetWait() == pb.Wait_WAIT_SETTLEMENT {
		what = strings.NewReplacer("approved", "settled", "rejected", "declined").Replace(what)
	}
	if d.GetWait() != pb.Wait_WAIT_UNSPECIFIED {
		what = process.Word(d.GetWait()) + ": " + what
	}
	if d.GetOutcome() != process.Applied {
		what += " (" + process.Word(d.GetOutcome()) + ")"
	}
	var breaks []string
	for _, number := range d.GetBreaks() {
		breaks = append(breaks, fmt.Sprint(number))
	}
	var once string
	if d.GetOnce() {
		once = "for this process alone"
	}
	return Event{
		Time: d.GetTime().AsTime(), Type: "decision", What: what, Who: process.PersonOf(d.GetActor()).String(), Decision: d,
		Detail: Joined(" · ", d.GetRefusal().GetMessage(), d.GetComment(), d.GetQuestion(), d.GetAccount(), Correction(d.GetCorrection()), Amount(d.GetAmount()),
			labelled("breaks ", strings.Join(breaks, ", ")), labelled("clears ", strings.Join(d.GetClears(), ", ")), once,
			process.ReasonWords(d.GetBankReason()), Change(d.GetChange())),
	}
}

// drops tells who took an item out of its batch.
func drops(item *pb.Status) (events []Event) {
	for _, d := range item.GetDecisions() {
		if d.GetVerdict() == process.Cancel && d.GetOutcome() == process.Applied {
			e := decisionEvent(d)
			e.What, e.Detail = "row dropped", Joined(" · ", rowOf(item), Summary(item), PayeeAccount(item), e.Detail)
			events = append(events, e)
		}
	}
	return events
}

// AccountType is empty for none.
func AccountType(t pb.AccountType) string {
	return map[pb.AccountType]string{pb.AccountType_ACCOUNT_TYPE_CHECKING: "checking", pb.AccountType_ACCOUNT_TYPE_SAVINGS: "savings"}[t]
}

// Change is a bank's notice of change in a line, or empty for nil.
func Change(c *pb.ChangeNotice) string {
	return Joined(": ", c.GetCode(), strings.TrimSuffix(c.GetText(), "."), Joined(", ", labelled("routing number ", c.GetRoutingNumber()),
		labelled("account number ", c.GetAccountNumber()), labelled("account type ", AccountType(c.GetAccountType()))))
}
