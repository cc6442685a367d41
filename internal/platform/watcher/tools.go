package watcher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// shown bounds every list in a tool's answer.
const shown = 15

type tool struct {
	name, purpose string
	// parameters describes each argument. All are strings, and required.
	parameters map[string]string
	run        func(context.Context, *Watcher, toolArguments) (any, error)
}

type toolArguments struct {
	Reference process.Reference `json:"reference,omitempty"`
	// run is unexported, so that no planner's JSON can set it.
	run string
}

// filling makes a tool of something that fills in part of the facts.
func filling(fill func(context.Context, *Watcher, *facts) error) func(context.Context, *Watcher, toolArguments) (any, error) {
	return func(ctx context.Context, w *Watcher, _ toolArguments) (any, error) {
		var f facts
		err := fill(ctx, w, &f)
		return f, err
	}
}

var tools = []tool{{
	name: "troubled_processes", purpose: "Lists the processes that have failed, and those that wait past their deadline. An empty object means none.",
	run: filling(func(ctx context.Context, w *Watcher, f *facts) error {
		return w.troubled(ctx, f, shown, w.Config.ShowNames)
	}),
}, {
	name: "timeline", purpose: "Shows one process's steps, waits, decisions and movements.",
	parameters: map[string]string{"reference": "The process's reference, which begins with SL."},
	run:        timeline,
}, {
	name: "doctor", purpose: "Finds stuck processes, missing workers, stray holds and a ledger out of balance. An empty object means none.",
	run: doctorFindings,
}, {
	name: "ledger_totals", purpose: "Sums, by currency, what customers have and what is in the platform's own books, such as suspense.",
	run: func(ctx context.Context, w *Watcher, _ toolArguments) (any, error) {
		totals, err := ledger.Totals(ctx, w.DB)
		return map[string][]ledger.Total{"totals": totals}, err
	},
}, {
	name: "partner_errors", purpose: "Counts recent calls to each partner, and how many failed.",
	run: filling(func(ctx context.Context, w *Watcher, f *facts) error { return w.partners(ctx, f) }),
}, {
	name: reportTool, purpose: "Ends the run with your conclusion.",
	parameters: map[string]string{"severity": "One of: clear, warning, critical.", "finding": "A few plain sentences for an operator."},
}}

// answer runs a call. A planner's mistake is an answer too, so that it can do better.
func (w *Watcher) answer(ctx context.Context, run string, call *pb.ToolCall) (any, error) {
	arguments := toolArguments{run: run}
	known := slices.IndexFunc(tools, func(t tool) bool { return t.name == call.GetTool() })
	switch {
	case known < 0:
		return facts{Error: fmt.Sprintf("there is no tool %.40q", call.GetTool())}, nil
	case call.GetTool() == reportTool:
		_, err := readReport(call)
		return facts{Error: fmt.Sprint(err)}, nil
	case call.GetArguments() != "" && json.Unmarshal([]byte(call.GetArguments()), &arguments) != nil:
		return facts{Error: "the arguments are not a JSON object of strings"}, nil //nolint:nilerr // the planner's mistake, not ours
	}
	return tools[known].run(ctx, w, arguments)
}

func doctorFindings(ctx context.Context, w *Watcher, arguments toolArguments) (any, error) {
	found, err := w.examine(ctx, arguments.run)
	f := facts{DoctorCount: found.Count, Doctor: found.Findings[:min(shown, len(found.Findings))]}
	for i := 0; i < len(f.Doctor) && !w.Config.ShowNames; i++ {
		f.Doctor[i].Subject = string(f.Doctor[i].Reference)
	}
	return f, err
}

func timeline(ctx context.Context, w *Watcher, arguments toolArguments) (any, error) {
	record, err := w.DB.RecordByReference(ctx, process.Reference(process.Tidy(string(arguments.Reference), process.MaxName)))
	if errors.Is(err, store.ErrNotFound) {
		return facts{Error: "no process has that reference"}, nil
	} else if err != nil {
		return nil, err
	}
	var events []string
	for _, e := range display.History(record.Status) {
		events = append(events, e.Time.Format(time.RFC3339)+" "+e.What)
	}
	return struct {
		Process summary  `json:"process"`
		Events  []string `json:"lastEvents"`
	}{summarise(record.Status, w.Config.ShowNames), events[max(0, len(events)-2*shown):]}, nil
}
