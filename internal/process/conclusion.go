package process

import (
	"cmp"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Conclusion is a kind's own account of an ending that its state and reason would tell wrongly.
type Conclusion struct {
	// Word takes the place of the state's, and Detail that of the reason's.
	Word, Detail string
	// Achieved is for a rejection that is one of the things which the process is there to do, such as a freeze.
	Achieved bool
	// FellShort lists the steps that ran, and did not do what their names say.
	FellShort []pb.Step
}

// Concluder is a Kind that has such endings.
type Concluder interface {
	// Conclusion is zero for an ending that needs none. It holds no name, and nothing that anyone typed.
	Conclusion(s *pb.Status) Conclusion
}

// ConclusionOf is zero for a process that has not ended.
func ConclusionOf(s *pb.Status) Conclusion {
	if Ended(s) {
		if kind, ok := KindOf(s).(Concluder); ok {
			return kind.Conclusion(s)
		}
	}
	return Conclusion{}
}

// together has the reasons that would stutter after their state.
var together = map[pb.Reason]string{
	pb.Reason_REASON_APPROVAL_REJECTED:   "rejected at approval",
	pb.Reason_REASON_COMPLIANCE_REJECTED: "rejected by compliance",
	pb.Reason_REASON_RETURN_REJECTED:     "rejected: no money came back",
	pb.Reason_REASON_RECORDING_FAILED:    "failed: not in the ledger yet",
}

// StateWords says where a process is, in lower case.
func StateWords(s *pb.Status) string {
	switch own := ConclusionOf(s); {
	case own.Detail != "":
		return cmp.Or(own.Word, Word(s.GetState())) + ": " + own.Detail
	case own.Word != "":
		return own.Word
	case AwaitsFunds(s):
		return "waiting for " + forFunds
	case s.GetState() == pb.State_STATE_WAITING:
		return "waiting for " + Word(s.GetWait().GetKind())
	case s.GetReason() != pb.Reason_REASON_UNSPECIFIED:
		return cmp.Or(together[s.GetReason()], Word(s.GetState())+": "+Word(s.GetReason()))
	default:
		return Word(s.GetState())
	}
}
