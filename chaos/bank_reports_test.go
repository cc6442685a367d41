package chaos

import (
	"slices"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

const reportRepeated mishap = "report sent again later"

const folderIBAN = "NL91ABNA0417164300"

func today() string { return time.Now().UTC().Format(time.DateOnly) }

// talkativeBank books each sum once, and tells of it again and again, in other words.
type talkativeBank struct {
	c       *campaign
	books   *bankBooks
	format  iso20022
	carrier *carrier

	orders, deposits, returns, reports *deck[mishap]

	mu sync.Mutex
	// paths have each order's file, block and reference.
	paths map[string][]string
	// unsent are the entries of the next notification, and sent closes once that has gone.
	unsent []bankEntry
	sent   chan struct{}
}

func newTalkativeBank(c *campaign) *talkativeBank {
	b := &talkativeBank{
		c: c, format: iso20022{today(), folderIBAN}, books: c.books, sent: make(chan struct{}), paths: map[string][]string{},
		orders: deckOf(c.dice("bank's orders"), orderHabits), deposits: deckOf(c.dice("deposits"), depositHabits),
		returns: deckOf(c.dice("returns"), returnHabits), reports: newDeck(c.dice("reports"), map[mishap]int{unharmed: 3, reportRepeated: 1}),
	}
	b.carrier = newCarrier(c, b.take)
	c.every(300*time.Millisecond, b.notify)
	return b
}

func (b *talkativeBank) ordersIn(file []byte) []rail.Transfer {
	return b.c.readOrders(readPain001, file).transfers()
}

// take executes the orders of a file.
func (b *talkativeBank) take(file []byte) {
	f := b.c.readOrders(readPain001, file)
	for _, block := range f.blocks {
		for _, o := range block.orders {
			habit := orderHabits[b.c.draw(b.orders)]
			debit := b.books.execute(o.Transfer, habit.state)
			b.mu.Lock()
			b.paths[debit.order] = []string{f.id, block.id, debit.order}
			b.mu.Unlock()
			b.c.later(0, func() { habit.tell(b, debit) })
		}
	}
}

// onItsWay reports whether the carrier has an order that the bank has not.
func (b *talkativeBank) onItsWay(reference process.Reference) bool {
	return slices.ContainsFunc(b.carrier.inTransit(), func(file []byte) bool {
		return slices.ContainsFunc(b.ordersIn(file), func(order rail.Transfer) bool { return order.Reference == reference })
	})
}

// receive books credits, and tells of them by one of some habits.
func (b *talkativeBank) receive(name string, habit depositHabit, credits ...bankBooking) {
	for _, entries := range habit.reports(b, b.books.receive(name, credits...)) {
		b.tell(entries...)
	}
}

func (b *talkativeBank) tellStatus(debit bankBooking, state rail.State) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.send(func(id string) []byte { return b.format.status(id, state, b.paths[debit.order]...) })
}

// tell returns once the entries have gone, so that what is told next is in another notification.
func (b *talkativeBank) tell(entries ...bankEntry) {
	b.mu.Lock()
	b.unsent = append(b.unsent, entries...)
	sent := b.sent
	b.mu.Unlock()
	select {
	case <-sent:
	case <-b.c.ctx.Done():
	}
}

func (b *talkativeBank) notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.unsent) > 0 {
		b.send(func(id string) []byte { return b.format.notification(id, b.unsent...) })
		close(b.sent)
		b.unsent, b.sent = nil, make(chan struct{})
	}
}

func (b *talkativeBank) send(write func(id string) []byte) {
	id := b.books.nextNumber()
	file := write(id)
	b.carrier.bring(id+".xml", file)
	if b.c.draw(b.reports) == reportRepeated {
		b.c.later(2*time.Second, func() { b.carrier.bring(id+"-again.xml", file) })
	}
}
