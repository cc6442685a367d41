package export

import (
	"bufio"
	"encoding/csv"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

type csvStatement struct {
	*pb.AccountStatement
	w *csv.Writer
}

// StatementCSV has the balances in a first and a last row. Those have no amount, so the column's sum is the lines'.
func StatementCSV(out *bufio.Writer, s *pb.AccountStatement) (StatementFile, error) {
	file := csvStatement{s, NewSheet(out)}
	// The writer keeps its first error.
	_ = file.w.Write([]string{
		"date", "description", "counterparty", "amount", "currency", "balance",
		"counterparty account", "reference", "process", "kind", "account", "entry", "time",
	})
	return file, file.balance(s.GetFrom(), "Opening balance", s.GetOpeningBalance())
}

func (s csvStatement) balance(day, label string, m *pb.Money) error {
	return s.w.Write([]string{day, label, "", "", m.GetCurrency(), m.GetValue(), "", "", "", "", Literal(s.GetAccount()), "", ""})
}

func (s csvStatement) line(l *pb.StatementLine, balance money.Amount) error {
	at := l.GetTime().AsTime()
	return s.w.Write([]string{
		at.Format(time.DateOnly), Literal(l.GetDescription()), Literal(l.GetCounterparty()), l.GetAmount().GetValue(), l.GetAmount().GetCurrency(), balance.Value(),
		Literal(l.GetCounterpartyAccount()), l.GetReference(), Literal(l.GetProcessId()), process.Word(l.GetKind()), Literal(s.GetAccount()), count(l.GetNumber()), at.Format(time.RFC3339),
	})
}

func (s csvStatement) end() error {
	_ = s.balance(s.GetTo(), "Closing balance", s.GetClosingBalance())
	s.w.Flush()
	return s.w.Error()
}
