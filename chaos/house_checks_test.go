package chaos

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// checkBankAccounts finds each file bank's book by the entries of what the bank carried. Any entry of the sandbox's
// in it, which has the same currencies, would show in its balance.
func (c *campaign) checkBankAccounts(a aftermath, accounts []*pb.Account, entries map[string][]*pb.Entry) {
	paidOut, bookOf := map[money.Currency]int64{}, map[money.Currency]string{}
	transfers, _ := c.books.read()
	for _, t := range transfers {
		if t.Left() {
			paidOut[t.Amount.Currency] += t.Amount.Minor
		}
	}
	for d := range a.byDeposit() {
		if d != nil {
			paidOut[totalOf(d.credits).Currency] -= totalOf(d.credits).Minor
		}
	}
	for _, s := range a.processes {
		_, credited := creditedByBank(s)
		for _, e := range entries[s.GetReference()] {
			currency := money.Of(e.GetAvailableChange()).Currency
			if strings.HasPrefix(e.GetAccount(), "rail-") && (credited || s.GetPayment() != nil && s.GetPayment().GetAccount() == fileAccounts[currency]) {
				bookOf[currency] = e.GetAccount()
			}
		}
	}
	for currency, due := range paidOut {
		var booked int64
		if i := slices.IndexFunc(accounts, func(book *pb.Account) bool { return book.GetId() == bookOf[currency] }); i >= 0 {
			booked = minorOf(accounts[i].GetAvailable())
		}
		if booked != due {
			c.found(checkAccounts, "the book %q has %d, and the bank for %s has paid out %d", bookOf[currency], booked, currency, due)
		}
	}
}

// checkHousePayments looks for payments that never arrived, and for what a bank has said of the others.
func (c *campaign) checkHousePayments(a aftermath) {
	for _, s := range a.processes {
		b, p := c.houseOf(s), s.GetPayment()
		if b == nil {
			continue
		}
		if c.awaitsItsFile(s) && a.transfers[s.GetReference()] == nil {
			c.found(checkArrived, "%s never got %s: %s", b.name, s.GetId(), testbed.Story(s))
		}
		var changes []string
		for _, change := range p.GetChanges() {
			changes = append(changes, change.GetAccountNumber())
		}
		b.locked(func() {
			if said := b.reasons[process.ReferenceOf(s)]; p.GetBankReason().GetCode() != said {
				c.found(checkReasons, "%s has the reason %q, and the bank gave %q: %s", s.GetId(), p.GetBankReason().GetCode(), said, testbed.Story(s))
			}
			if said := b.changes[process.ReferenceOf(s)]; strings.Join(changes, " ") != said {
				c.found(checkReasons, "%s has the changes %q, and the bank gave %q", s.GetId(), changes, said)
			}
		})
	}
}

// isEarly reports whether a break may have been true, while another of the bank's files was still on its way.
func (c *campaign) isEarly(a aftermath, line *pb.ReportLine) (early bool) {
	switch about := a.byName[line.GetProcess()]; line.GetResult() {
	case pb.Result_RESULT_OUT_OF_BALANCE:
		return true
	case pb.Result_RESULT_LEDGER_ONLY:
		_, credited := creditedByBank(about)
		return credited || c.houseOf(about) != nil
	case pb.Result_RESULT_BANK_ONLY:
		for _, b := range c.houses {
			b.locked(func() { early = early || b.puzzles[money.Of(line.GetBankAmount())] })
		}
	}
	return early
}

func (c *campaign) checkStatements(a aftermath) {
	unchecked := 0
	for _, b := range c.houses {
		b.locked(func() { unchecked += b.next.number - 1 })
		for _, note := range b.server.refusals() {
			c.found(checkStatements, "a file of %s needs an operator: %s", b.name, note)
		}
	}
	for _, s := range a.processes {
		if s.GetReconciliation() == nil {
			continue
		} else if unchecked--; s.GetReconciliation().GetTally() == nil {
			c.found(checkStatements, "%s has no report: %s %s", s.GetId(), testbed.Story(s), s.GetReconciliation().GetProblem())
			continue
		}
		req := &pb.ListReportLinesRequest{Org: s.GetOrg(), Id: s.GetId(), BreaksOnly: true, PageSize: 500}
		report, err := rpc(c, c.operators[0], pb.NewReconciliationServiceClient, pb.ReconciliationServiceClient.ListReportLines, req)
		require.NoError(c.t, err)
		for _, line := range report.GetLines() {
			if !c.isEarly(a, line) {
				c.found(checkStatements, "%s has %v", s.GetId(), line)
			}
		}
	}
	if unchecked != 0 {
		c.found(checkStatements, "there are %d more statements than reconciliations", unchecked)
	}
}
