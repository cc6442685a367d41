package watcher

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Rules is the planner that needs no model. It looks at everything, then at the newest failure, and reports.
type Rules struct{}

// Name implements Planner.
func (Rules) Name() string { return "rules" }

// Next implements Planner.
func (Rules) Next(_ context.Context, transcript []*pb.Message) (*pb.Message, error) {
	// The call ids are the tools' names.
	var seen facts
	answered := map[string]bool{}
	for _, m := range transcript {
		if m.GetSpeaker() == pb.Speaker_SPEAKER_TOOL {
			answered[m.GetCallId()] = true
			// Each tool answers with its own part of the facts.
			_ = json.Unmarshal([]byte(m.GetText()), &seen)
		}
	}
	reply := &pb.Message{}
	call := func(tool string, arguments any) {
		text, _ := json.Marshal(arguments)
		reply.Calls = append(reply.Calls, &pb.ToolCall{Id: tool, Tool: tool, Arguments: string(text)})
	}
	switch {
	case len(answered) == 0:
		for _, tool := range []string{"troubled_processes", "doctor", "ledger_totals", "partner_errors"} {
			call(tool, struct{}{})
		}
	case len(seen.Failed) > 0 && !answered["timeline"]:
		call("timeline", toolArguments{Reference: seen.Failed[0].Reference})
	default:
		f := seen.Finding()
		call(reportTool, reportArguments{Severity: process.Word(f.Severity), Finding: f.Text})
	}
	return reply, nil
}

// Finding is what the facts say by themselves.
func (f facts) Finding() Finding {
	severity, sentences := pb.Severity_SEVERITY_CLEAR, []string(nil)
	say := func(level pb.Severity, format string, args ...any) {
		severity, sentences = max(severity, level), append(sentences, fmt.Sprintf(format, args...))
	}
	if len(f.Failed) > 0 {
		say(pb.Severity_SEVERITY_CRITICAL, "Failed and waiting for an operator: %d, such as %s.", f.FailedCount, f.Failed[0])
	}
	if len(f.Doctor) > 0 {
		say(pb.Severity_SEVERITY_CRITICAL, "Problems that the doctor finds: %d, such as %q.", f.DoctorCount, f.Doctor[0].Check)
	}
	if len(f.Overdue) > 0 {
		say(pb.Severity_SEVERITY_WARNING, "Waiting past their deadline: %d, such as %s.", f.OverdueCount, f.Overdue[0])
	}
	for _, p := range f.failingPartners() {
		say(pb.Severity_SEVERITY_WARNING, "%d of the last %d calls to %s failed.", p.Failures, p.Calls, p.Partner)
	}
	if f.Error != "" {
		say(pb.Severity_SEVERITY_WARNING, "A check could not be run.")
	}
	return Finding{Severity: severity, Text: cmp.Or(strings.Join(sentences, " "), "All clear.")}
}
