package batches

import (
	"cmp"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Kind pays the rows of a spreadsheet.
type Kind struct{ process.NoRules }

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string {
	b := s.GetBatch()
	if b.GetTotal() == nil || b.GetProblem() != "" {
		return "The rows of " + cmp.Or(b.GetName(), "a file")
	}
	return display.Amount(b.GetTotal()) + " in " + display.Count(b.GetCount(), "payment")
}

// Account implements process.Kind.
func (Kind) Account(s *pb.Status) string { return s.GetBatch().GetAccount() }

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	b := s.GetBatch()
	f.Add("Invalid", b.GetProblem())
	f.Add("File", b.GetName())
	f.Add("SHA-256", b.GetFile())
	f.Count("Rows", int64(b.GetCount()))
	f.Count("Bad rows", int64(b.GetBadRows()))
	// Without its bad rows, a total would mislead.
	if b.GetBadRows() == 0 {
		f.Add("Total", display.Amount(b.GetTotal()))
	}
	f = append(f, payments.ControlFacts(s, b.GetTotal(), b.GetRequireApproval(), b.GetWarnings())...)
	f.Add("Rows by state", display.Progress(b))
	f.Count("Expected rows", int64(b.GetExpectedCount()))
	f.Add("Expected total", display.Amount(b.GetExpectedTotal()))
	f.Link("Same file as", b.GetSameFileAs(), s.GetOrg(), b.GetSameFileAs())
	f.Count("Repeated rows", int64(b.GetRepeatedRows()))
	f.Count("New bank details", int64(b.GetNewDetailsRows()))
	f.Add("Payer", b.GetPayer())
	f.Add("Purpose", b.GetPurpose())
	f.Add("Scheme", display.Scheme(b.GetScheme()))
	f.Add("Execution date", cmp.Or(b.GetExecutionDate(), b.GetExecuteOn()))
	return f
}

// Money implements process.Kind.
func (Kind) Money(s *pb.Status) string {
	b := s.GetBatch()
	account := " account " + b.GetAccount()
	switch reserved := process.Reached(s, process.Stage{Step: pb.Step_STEP_RESERVE}); {
	case process.Ended(s) && (!reserved || len(b.GetStates()) == 0 || s.GetReason() == pb.Reason_REASON_INSUFFICIENT_FUNDS):
		return "Nothing has left" + account
	case !reserved || len(b.GetStates()) == 0 || b.GetPhase() == pb.Phase_PHASE_SCHEDULED && s.GetWait() != nil:
		return "Still available in" + account
	case process.Current(s).GetStep() == pb.Step_STEP_RESERVE:
		return "Being held in" + account
	case process.Ended(s) && s.GetState() != pb.State_STATE_COMPLETED:
		return "Not paid, and available in" + account
	}
	var parts []string
	for _, t := range b.GetStates() {
		if t.GetCount() > 0 {
			parts = append(parts, display.Amount(t.GetTotal())+" "+whereIs[t.GetState()])
		}
	}
	return "From" + account + ": " + strings.Join(parts, "; ")
}

var whereIs = map[pb.State]string{
	pb.State_STATE_RUNNING: "is held, and not sent", pb.State_STATE_WAITING: "waits for the bank or a person", pb.State_STATE_FAILED: "waits for an operator",
	pb.State_STATE_COMPLETED: "is paid", pb.State_STATE_REJECTED: "was rejected", pb.State_STATE_CANCELLED: "was cancelled", pb.State_STATE_RETURNED: "came back, in whole or in part",
}

// Conclusion implements process.Concluder. A batch is complete once it has done with its rows, paid or not.
func (Kind) Conclusion(s *pb.Status) process.Conclusion {
	var unpaid int32
	for _, t := range s.GetBatch().GetStates() {
		if t.GetState() == pb.State_STATE_REJECTED || t.GetState() == pb.State_STATE_CANCELLED {
			unpaid += t.GetCount()
		}
	}
	if s.GetState() != pb.State_STATE_COMPLETED || unpaid == 0 {
		return process.Conclusion{}
	}
	return process.Conclusion{Detail: display.Count(unpaid, "row") + " not paid"}
}

// Stages implements process.Kind.
func (Kind) Stages(s *pb.Status) []process.Stage {
	stages := []process.Stage{{Step: pb.Step_STEP_READ}}
	if s.GetPolicy().GetApprovals() > 0 {
		stages = append(stages, process.Stage{Wait: pb.Wait_WAIT_APPROVAL})
	}
	reserve := process.Stage{Step: pb.Step_STEP_RESERVE}
	if s.GetPolicy().GetDue() != nil {
		stages = append(stages, process.Stage{Wait: pb.Wait_WAIT_SCHEDULE}, reserve)
	} else {
		stages = slices.Insert(stages, 1, reserve)
	}
	return append(stages, process.Stage{Step: pb.Step_STEP_SUBMIT}, process.Stage{Wait: pb.Wait_WAIT_SETTLEMENT})
}

// Choices implements process.Kind.
func (k Kind) Choices(s *pb.Status) process.Choices {
	if s.GetWait().GetKind() == pb.Wait_WAIT_RESOLUTION {
		return process.Choices{Approve: process.Meaning{Label: "Approve"}, Reject: process.Meaning{
			Label: "Reject: send no more", Effect: "The money of each row that has not been sent is released. Rows that were sent are followed to their end.",
		}}
	}
	return process.Choices{
		Approve: process.Meaning{Label: "Approve", Effect: "The batch goes on: " + k.Summary(s) + dropped(s.GetBatch()) + ". A row that is sent to the bank cannot be called back."},
		Reject:  process.Meaning{Label: "Reject", Effect: "No row is paid, and any held money is released."},
	}
}

func dropped(b *pb.Batch) string {
	for _, t := range b.GetStates() {
		if t.GetState() == pb.State_STATE_CANCELLED && t.GetCount() > 0 {
			return ", less " + display.Amount(t.GetTotal()) + " in " + display.Count(t.GetCount(), "dropped row")
		}
	}
	return ""
}
