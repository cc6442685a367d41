package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// description says what a process is about: in a line, and in labelled rows.
type description struct {
	summary string
	rows    [][]string
}

func describe(s *pb.Status) description {
	d := description{summary: display.Summary(s)}
	for _, f := range display.FactsOf(s) {
		d.rows = append(d.rows, []string{f.Label, f.Value})
	}
	for _, hit := range process.Hits(s) {
		text := display.Hit(hit)
		if hit.GetCleared() != nil {
			text += "; cleared before by " + hit.GetCleared().GetClearedBy()
		}
		d.rows = append(d.rows, []string{"Hit " + hit.GetId(), text})
	}
	return d
}

func stateText(s *pb.Status) string {
	text := display.State(s)
	if step := process.Current(s); step.GetLastError() != "" {
		text += fmt.Sprintf(" (%s, attempt %d)", process.Word(step.GetStep()), step.GetAttempt())
	}
	if s.GetWait().GetOverdue() {
		text += ", overdue"
	}
	if s.GetStuck() != "" {
		text += ", as last recorded: it is stuck"
	} else if s.GetStale() {
		text += ", as last recorded: no worker answers"
	}
	return text
}

func renderStatus(out io.Writer, s *pb.Status) {
	about := describe(s)
	rows := slices.Concat([][]string{
		{s.GetOrg() + "/" + s.GetId(), process.TraitsOf(s).Word + ": " + about.summary},
		{"State", stateText(s)},
		{"Reference", s.GetReference()},
		{"Started by", process.StarterOf(s).String()},
	}, about.rows)
	if s.GetStuck() != "" {
		rows = append(rows, []string{"Stuck", s.GetStuck()})
	}
	if wait := s.GetWait(); wait != nil {
		text := fmt.Sprintf("%s, id %s, since %s", process.Word(wait.GetKind()), wait.GetId(), localTime(wait.GetSince()))
		if wait.GetDeadline() != nil {
			text += ", due " + localTime(wait.GetDeadline())
		}
		rows = append(rows, []string{"Open wait", text})
		if len(wait.GetAllowedVerdicts()) > 0 {
			rows = append(rows, []string{"You may", joinWords(wait.GetAllowedVerdicts(), ", ")})
		}
	}
	table(out, rows...)
	renderReview(out, s)
	fmt.Fprintln(out)
	table(out, timeline(s)...)
}

func timeline(s *pb.Status) (rows [][]string) {
	for _, e := range display.History(s) {
		if e.Who != "" {
			e.What += " by " + e.Who
		}
		took := ""
		if end := e.Item.GetEndedAt(); end != nil {
			took = end.AsTime().Sub(e.Time).Round(time.Millisecond).String()
		} else if e.Item != nil {
			took = "..."
		}
		rows = append(rows, []string{localTime(timestamppb.New(e.Time)), e.What, strings.TrimSpace(took + " " + e.Detail)})
	}
	return rows
}
