package chaos

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// fileAccounts has the customer's account for each file bank, by the one currency that the bank carries.
var fileAccounts = map[money.Currency]string{"CHF": "chf", "EUR": "sepa", "USD": "ach"}

// bankBooks is what really happened at the file banks. It knows nothing of files, and has no check for duplicates.
type bankBooks struct {
	mu        sync.Mutex
	transfers map[process.Reference][]rail.Answer
	// deposits has each under its total, and under the amount of each of its credits.
	deposits map[money.Amount]*deposit
	numbered int
}

// bankBooking is one sum on the account, as far as a report tells of it. A debit is negative.
type bankBooking struct {
	amount money.Amount
	// number is the bank's reference for it, and order the payer's.
	number, order string
	sender, text  string
}

// bankEntry is one line of a notification or a statement.
type bankEntry struct {
	number string
	sort   entrySort
	parts  []bankBooking
	// summary gives only the sum and the count of the parts, and the id of their block if there is one.
	summary bool
	block   string
	// byInstruction quotes an order in another field than the usual one.
	byInstruction bool
}

type entrySort int

const (
	debitEntry entrySort = iota
	feeEntry
	creditEntry
	returnEntry
)

// deposit is money that arrived together. No other has any of its amounts, so they show whose a pay-in is.
type deposit struct {
	name, number string
	credits      []bankBooking
}

func totalOf(bookings []bankBooking) money.Amount {
	total := money.Amount{Currency: bookings[0].amount.Currency}
	for _, b := range bookings {
		total.Minor += b.amount.Minor
	}
	return total
}

func (b *bankBooks) nextNumber() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.numbered++
	return fmt.Sprint("B", b.numbered)
}

// entry is a new one for some bookings.
func (b *bankBooks) entry(sort entrySort, parts ...bankBooking) bankEntry {
	return bankEntry{number: b.nextNumber(), sort: sort, parts: parts}
}

// execute returns the order's debit.
func (b *bankBooks) execute(order rail.Transfer, state rail.State) bankBooking {
	debit := bankBooking{amount: order.Amount, number: b.nextNumber(), order: string(order.Reference)}
	debit.amount.Minor *= -1
	b.mu.Lock()
	defer b.mu.Unlock()
	b.transfers[order.Reference] = append(b.transfers[order.Reference], rail.Answer{Reference: order.Reference, Amount: order.Amount, State: state})
	return debit
}

func (b *bankBooks) receive(name string, credits ...bankBooking) *deposit {
	d := &deposit{name: name, number: b.nextNumber(), credits: credits}
	for i := range credits {
		credits[i].number = b.nextNumber()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.deposits[totalOf(credits)] = d
	for _, credit := range credits {
		b.deposits[credit.amount] = d
	}
	return d
}

func (b *bankBooks) lookUp(reference process.Reference) rail.Answer {
	b.mu.Lock()
	defer b.mu.Unlock()
	if made := b.transfers[reference]; made != nil {
		return made[0]
	}
	return rail.Answer{State: rail.NotFound}
}

func (b *bankBooks) read() (transfers []rail.Answer, deposits map[money.Amount]*deposit) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Concat(slices.Collect(maps.Values(b.transfers))...), maps.Clone(b.deposits)
}
