package watchruns

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string {
	if severity := s.GetWatcher().GetSeverity(); severity != pb.Severity_SEVERITY_UNSPECIFIED {
		return "Watcher run: " + process.Word(severity)
	}
	return "Watcher run"
}

// Account implements process.Kind.
func (Kind) Account(*pb.Status) string { return "" }

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	w := s.GetWatcher()
	f.Add("Finding", w.GetFinding())
	f.Add("Problem", w.GetProblem())
	if w.GetAlert() != pb.Alert_ALERT_UNSPECIFIED {
		f.Add("Alert", process.Word(w.GetAlert()))
	}
	f.Add("Instruction", w.GetInstruction())
	f.Add("Planner", w.GetPlanner())
	f.Count("Steps", int64(w.GetSteps()))
	f.Count("Tokens", w.GetTokens())
	return f
}

// Money implements process.Kind.
func (Kind) Money(*pb.Status) string { return process.NoMoney }

// Conclusion implements process.Concluder. A run goes on to judge the facts, and to alert, without its planner.
func (Kind) Conclusion(s *pb.Status) (c process.Conclusion) {
	if s.GetWatcher().GetProblem() != "" {
		c.FellShort = append(c.FellShort, pb.Step_STEP_THINK)
	}
	if s.GetWatcher().GetAlert() == pb.Alert_ALERT_UNDELIVERED {
		c.Detail, c.FellShort = "alert not delivered", append(c.FellShort, pb.Step_STEP_ALERT)
	}
	switch s.GetReason() {
	case pb.Reason_REASON_PLANNER_FAILED:
		c.Word, c.Detail = "ended", display.Joined(", ", "planner failed", c.Detail)
	case pb.Reason_REASON_PLANNER_LIMIT:
		c.Word, c.Detail = "ended", display.Joined(", ", "planner reached its limit", c.Detail)
	default:
	}
	return c
}

// Stages implements process.Kind.
func (Kind) Stages(*pb.Status) []process.Stage { return nil }

// Choices implements process.Kind.
func (Kind) Choices(*pb.Status) process.Choices {
	return process.Choices{
		Approve: process.Meaning{Label: "Approve", Effect: "The alert is posted, if its problem is still there."},
		Reject:  process.Meaning{Label: "Reject", Effect: "The run ends, and no alert is posted."},
	}
}

// Forms implements process.Kind.
func (Kind) Forms() []process.Form {
	return []process.Form{{
		Name: "watcher", Title: "Run the watcher", Submit: "Start run", Prefix: "watch", Role: process.Operator,
		About:  "The watcher only reads. A critical alert waits for an operator's approval.",
		Fields: []process.Field{{Path: "watcher.instruction", Label: "Instruction", Hint: "What to pay attention to, if anything.", Type: process.TextArea}},
	}}
}
