package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// table prints aligned rows. Whatever is in a cell stays one line of plain text.
func table(out io.Writer, rows ...[]string) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = process.Tidy(cell, process.MaxDecisionBytes)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush()
}

func localTime(t *timestamppb.Timestamp) string { return t.AsTime().Local().Format(time.DateTime) }

func amountText(m *pb.Money) string { return m.GetValue() + " " + m.GetCurrency() }

func stateText(s *pb.Status) string {
	text := process.Word(s.GetState())
	switch step := process.Current(s); {
	case s.GetState() == pb.State_STATE_WAITING:
		text += " for " + process.Word(s.GetWait().GetKind())
	case s.GetReason() != pb.Reason_REASON_UNSPECIFIED:
		text += " (" + process.Word(s.GetReason()) + ")"
	case step.GetLastError() != "":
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
		{s.GetOrg() + "/" + s.GetId(), process.Word(s.GetKind()) + ": " + about.summary},
		{"State", stateText(s)},
		{"Reference", s.GetReference()},
		{"Started by", strings.Join(process.StarterOf(s), " through ")},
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
	fmt.Fprintln(out)
	table(out, timeline(s)...)
}

// timeline puts steps, waits, decisions and movements in the order in which they happened.
func timeline(s *pb.Status) [][]string {
	type line struct {
		at         *timestamppb.Timestamp
		what, more string
	}
	var lines []line
	for _, item := range s.GetTimeline() {
		l := line{at: item.GetStartedAt(), what: process.Word(item.GetStep()), more: "..."}
		if item.GetWaitId() != "" {
			l.what = "wait for " + process.Word(item.GetWait())
		}
		if item.GetEndedAt() != nil {
			l.more = item.GetEndedAt().AsTime().Sub(item.GetStartedAt().AsTime()).Round(time.Millisecond).String()
		}
		if item.GetLastError() != "" {
			l.more += " " + item.GetLastError()
		}
		lines = append(lines, l)
	}
	for _, d := range s.GetDecisions() {
		l := line{at: d.GetTime(), what: d.GetActor().GetSubject() + ": " + process.Word(d.GetVerdict()), more: process.Word(d.GetOutcome())}
		if d.GetActor().GetPartner() && d.GetWait() == pb.Wait_WAIT_SETTLEMENT {
			l.what = strings.NewReplacer(": approve", ": settled", ": reject", ": declined").Replace(l.what)
		}
		if said := cmp.Or(d.GetRefusal().GetMessage(), d.GetComment()); said != "" {
			l.more += ": " + said
		}
		lines = append(lines, l)
	}
	for _, e := range s.GetEntries() {
		lines = append(lines, line{e.GetTime(), "ledger: " + process.Word(e.GetKind()),
			fmt.Sprintf("%s/%s available %s, held %s", e.GetOrg(), e.GetAccount(), signed(e.GetAvailableChange()), signed(e.GetHeldChange()))})
	}
	if process.Ended(s) {
		lines = append(lines, line{at: s.GetEndedAt(), what: process.Word(s.GetState())})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.at.AsTime().Compare(b.at.AsTime()) })
	rows := make([][]string, len(lines))
	for i, l := range lines {
		rows[i] = []string{localTime(l.at), l.what, l.more}
	}
	return rows
}

func signed(m *pb.Money) string {
	if strings.HasPrefix(m.GetValue(), "-") {
		return m.GetValue()
	}
	return "+" + m.GetValue()
}

func renderList(out io.Writer, statuses []*pb.Status, withOrg bool) {
	if len(statuses) == 0 {
		fmt.Fprintln(out, "Nothing matches.")
		return
	}
	rows := [][]string{{"ID", "KIND", "STARTED", "STATE", "WHAT"}}
	for _, s := range statuses {
		id := s.GetId()
		if withOrg {
			id = s.GetOrg() + "/" + id
		}
		rows = append(rows, []string{id, process.Word(s.GetKind()), localTime(s.GetStartedAt()), stateText(s), describe(s).summary})
	}
	table(out, rows...)
}

func renderAccounts(out io.Writer, accounts []*pb.Account) {
	rows := [][]string{{"ID", "AVAILABLE", "HELD", ""}}
	for _, a := range accounts {
		frozen := ""
		if a.GetFrozen() {
			frozen = "frozen"
		}
		rows = append(rows, []string{a.GetId(), amountText(a.GetAvailable()), amountText(a.GetHeld()), frozen})
	}
	table(out, rows...)
}

func renderEntries(out io.Writer, entries []*pb.Entry) {
	rows := [][]string{{"TIME", "KIND", "AVAILABLE", "HELD", "BALANCE", "REFERENCE"}}
	for _, e := range entries {
		rows = append(rows, []string{
			localTime(e.GetTime()), process.Word(e.GetKind()), signed(e.GetAvailableChange()), signed(e.GetHeldChange()),
			amountText(e.GetAvailable()), e.GetReference(),
		})
	}
	table(out, rows...)
}
