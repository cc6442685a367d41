package cli

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// table prints aligned rows. Whatever is in a cell stays one line of plain text.
func table(out io.Writer, rows ...[]string) {
	// A tabwriter writes each cell by itself.
	buffer := bufio.NewWriterSize(out, 64<<10)
	w := tabwriter.NewWriter(buffer, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = process.Tidy(cell, process.MaxDecisionBytes)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_, _ = w.Flush(), buffer.Flush()
}

func localTime(t *timestamppb.Timestamp) string { return t.AsTime().Local().Format(time.DateTime) }

func amountText(m *pb.Money) string { return m.GetValue() + " " + m.GetCurrency() }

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
		rows = append(rows, []string{id, process.TraitsOf(s).Word, localTime(s.GetStartedAt()), stateText(s), display.Summary(s)})
	}
	table(out, rows...)
}

func renderAccounts(out io.Writer, accounts []*pb.Account) {
	rows := [][]string{{"ID", "AVAILABLE", "HELD", "HOLDER", ""}}
	for _, a := range accounts {
		frozen := ""
		if a.GetFrozen() {
			frozen = display.Joined(" by ", "frozen", strings.Join(a.GetFrozenBy(), ", "))
		}
		rows = append(rows, []string{a.GetId(), amountText(a.GetAvailable()), amountText(a.GetHeld()), a.GetHolder(), frozen})
	}
	table(out, rows...)
}

func renderEntries(out io.Writer, entries []*pb.Entry) {
	rows := [][]string{{"TIME", "KIND", "AVAILABLE", "HELD", "BALANCE", "REFERENCE", "PROCESS", "COUNTERPARTY", "DESCRIPTION"}}
	for _, e := range entries {
		rows = append(rows, []string{
			localTime(e.GetTime()), process.Word(e.GetKind()), signed(e.GetAvailableChange()), signed(e.GetHeldChange()),
			amountText(e.GetAvailable()), e.GetReference(), e.GetProcessId(), e.GetCounterparty(), e.GetDescription(),
		})
	}
	table(out, rows...)
}
