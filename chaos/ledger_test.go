package chaos

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

func minorOf(m *pb.Money) int64 { return money.Of(m).Minor }

func (c *campaign) accounts(org string) (all []*pb.Account) {
	for req := (&pb.ListAccountsRequest{Org: org, PageSize: 500}); ; {
		page, err := rpc(c, c.operators[0], pb.NewAccountServiceClient, pb.AccountServiceClient.ListAccounts, req)
		require.NoError(c.t, err)
		all = append(all, page.GetAccounts()...)
		if req.PageToken = page.GetNextPageToken(); req.GetPageToken() == "" {
			return all
		}
	}
}

// entries are oldest first.
func (c *campaign) entries(account *pb.Account) (all []*pb.Entry) {
	for req := (&pb.ListEntriesRequest{Org: account.GetOrg(), Id: account.GetId(), PageSize: 500}); ; {
		page, err := rpc(c, c.operators[0], pb.NewAccountServiceClient, pb.AccountServiceClient.ListEntries, req)
		require.NoError(c.t, err)
		all = append(all, page.GetEntries()...)
		if req.PageToken = page.GetNextPageToken(); req.GetPageToken() == "" {
			slices.Reverse(all)
			return all
		}
	}
}

// checkLedger adds up every account again from its entries, and returns them by their process's reference.
func (c *campaign) checkLedger(accounts []*pb.Account) map[string][]*pb.Entry {
	byReference, movements := map[string][]*pb.Entry{}, map[string]int64{}
	for _, account := range accounts {
		var available, held int64
		for i, e := range c.entries(account) {
			available, held = available+minorOf(e.GetAvailableChange()), held+minorOf(e.GetHeldChange())
			if e.GetNumber() != int64(i+1) || available != minorOf(e.GetAvailable()) || held != minorOf(e.GetHeld()) {
				c.found(checkLedger, "%v does not follow from the entries before it", e)
			}
			if held < 0 || available < 0 && account.GetOrg() != string(process.Platform) {
				c.found(checkLedger, "%v overdraws", e)
			}
			movements[e.GetMovement()+" in "+account.GetCurrency()] += minorOf(e.GetAvailableChange()) + minorOf(e.GetHeldChange())
			byReference[e.GetReference()] = append(byReference[e.GetReference()], e)
		}
		if available != minorOf(account.GetAvailable()) || held != minorOf(account.GetHeld()) {
			c.found(checkLedger, "%v has entries for %d and %d", account, available, held)
		}
	}
	for movement, sum := range movements {
		if sum != 0 {
			c.found(checkLedger, "%s adds up to %d", movement, sum)
		}
	}
	return byReference
}

// effect is what a process did to the customer's money and to the rail's book, in minor units.
type effect struct{ customer, rail int64 }

func (f *effect) add(entries []*pb.Entry) {
	for _, e := range entries {
		if change := minorOf(e.GetAvailableChange()) + minorOf(e.GetHeldChange()); e.GetOrg() != string(process.Platform) {
			f.customer += change
		} else if strings.HasPrefix(e.GetAccount(), "rail-") {
			f.rail += change
		}
	}
}

// due works an effect out from the partner's books and the process's ending, without the ledger.
func (c *campaign) due(a aftermath, s *pb.Status) effect {
	arrived, completed := c.promises.incoming[s.GetId()].Minor, s.GetState() == pb.State_STATE_COMPLETED
	switch {
	case s.GetPayment() != nil && payments.Paid(s):
		due := effect{customer: -minorOf(s.GetPayment().GetAmount())}
		for _, transfer := range a.transfers[s.GetReference()] {
			if transfer.Left() {
				due.rail += transfer.Amount.Minor
			}
		}
		return due
	case s.GetPayment() != nil:
		return effect{customer: -c.blockedBy(s).Minor}
	case s.GetPayIn() != nil && completed, s.GetReturn() != nil:
		return effect{customer: arrived, rail: -arrived}
	case s.GetPayIn() != nil:
		return effect{rail: -arrived}
	case completed:
		return effect{customer: -minorOf(s.GetCase().GetCorrection().GetAmount())}
	default:
		return effect{}
	}
}

func (c *campaign) checkBooks(a aftermath, accounts []*pb.Account, entries map[string][]*pb.Entry) {
	for _, s := range a.processes {
		if _, ok := creditedByBank(s); ok {
			continue // checkDeposits has these
		}
		var booked effect
		booked.add(entries[s.GetReference()])
		if due := c.due(a, s); booked != due {
			c.found(checkBooks, "%s (%s) booked %+v, and %+v is due", s.GetId(), s.GetState(), booked, due)
		}
		if s.GetOnboarding() != nil {
			opened := slices.ContainsFunc(accounts, func(account *pb.Account) bool { return account.GetId() == s.GetOnboarding().GetAccount() })
			if opened != (s.GetState() == pb.State_STATE_COMPLETED) {
				c.found(checkObeyed, "%s is %s, and its account's existence is %t", s.GetId(), s.GetState(), opened)
			}
		}
	}
	for id, sum := range c.promises.incoming {
		if a.byName[id] == nil {
			c.found(checkBooks, "the partner sent %s, and there is no %s", sum, id)
		}
	}
	for reference, made := range entries {
		if a.byName[reference] == nil && made[0].GetKind() != pb.EntryKind_ENTRY_KIND_OPENING {
			c.found(checkBooks, "no process made %v", made[0])
		}
	}
}

func (c *campaign) checkHolds(a aftermath, accounts []*pb.Account, entries map[string][]*pb.Entry) {
	open := map[string]int64{}
	for _, s := range a.processes {
		var due, held int64
		switch arrived := c.promises.incoming[s.GetId()]; {
		case process.Ended(s):
		case s.GetPayment() != nil:
			due = minorOf(s.GetPayment().GetAmount())
			open[s.GetOrg()+"/"+s.GetPayment().GetAccount()] += due
		case s.GetPayIn() != nil:
			due = arrived.Minor
			open["platform/suspense-"+strings.ToLower(string(arrived.Currency))] += due
		}
		for _, e := range entries[s.GetReference()] {
			held += minorOf(e.GetHeldChange())
		}
		if held != due {
			c.found(checkHolds, "%s (%s) holds %d, and should hold %d", s.GetId(), s.GetState(), held, due)
		}
	}
	for _, account := range accounts {
		if due := open[account.GetOrg()+"/"+account.GetId()]; minorOf(account.GetHeld()) != due {
			c.found(checkHolds, "%v has open processes for %d", account, due)
		}
	}
}
