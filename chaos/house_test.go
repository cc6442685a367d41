package chaos

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/dev/sshd"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

const reportOvertaken mishap = "report overtaken by later ones"

const shortWindow = time.Second

// dialect is a house bank's formats, and its habits in them.
type dialect interface {
	read(file []byte) (orderFile, error)
	execute(orderFile)
	// credit tells of money that has arrived.
	credit(bankEntry)
	statement(bankStatement) []byte
}

// houseBank takes files that payments share, on an SFTP server. All that it books is in its next statement.
type houseBank struct {
	c        *campaign
	name     string
	currency money.Currency
	window   time.Duration
	// scheme and files are for the config: the latter has the keys that depend on the format.
	scheme, files string
	dialect       dialect
	server        *bankServer
	post          *deck[mishap]

	mu   sync.Mutex
	used map[string]bool
	// next is the statement that is still open.
	next bankStatement
	// reasons and changes are what it has said of payments: a code, and a new account number.
	reasons, changes map[process.Reference]string
	// puzzles are the lump sums that only another of its files explains.
	puzzles map[money.Amount]bool
}

// bankStatement has the entries of a while, which is a day at other banks.
type bankStatement struct {
	number int
	// day is the one that it bears, in a format that has no times.
	day              time.Time
	from, to         time.Time
	opening, closing money.Amount
	entries          []bankEntry
}

// withHouseBanks is false on a machine that has no SSH server, except in CI.
func withHouseBanks() bool {
	_, err := os.Stat(sshd.Find())
	return err == nil || os.Getenv("CI") != ""
}

func (c *campaign) openHouseBanks() {
	if !withHouseBanks() {
		c.t.Log("without sshd, the campaign has no house banks")
		return
	}
	c.houses = []*houseBank{newSEPABank(c), newACHBank(c)}
	for _, b := range c.houses {
		c.mix = slices.Concat(c.mix, b.errands())
	}
	c.mayBreak("workers to a house bank", c.houses[0].server.link, c.houses[1].server.link)
}

func (c *campaign) housesConfig() (partners string) {
	for _, b := range c.houses {
		partners += fmt.Sprintf("  %s: {currencies: [%s], schemes: [%s], files: {window: %s, %s, %s}}\n", b.name, b.currency, b.scheme, b.window, b.files, b.server.config())
	}
	return partners
}

func newHouseBank(c *campaign, name string, currency money.Currency, window time.Duration) *houseBank {
	nothing := money.Amount{Currency: currency}
	b := &houseBank{
		c: c, name: name, currency: currency, window: window,
		next: bankStatement{number: 1, day: time.Now().UTC(), from: time.Now().UTC(), opening: nothing, closing: nothing},
		used: map[string]bool{}, puzzles: map[money.Amount]bool{},
		reasons: map[process.Reference]string{}, changes: map[process.Reference]string{},
		post: newDeck(c.dice(name+"'s post"), map[mishap]int{unharmed: 2, reportRepeated: 1, reportOvertaken: 1}),
	}
	b.server = newBankServer(c, name, b.take)
	c.every(2*time.Second, b.closeStatement)
	return b
}

func (b *houseBank) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

// take notes an id that it has had before, and pays all the same.
func (b *houseBank) take(file []byte) {
	f := b.c.readOrders(b.dialect.read, file)
	if len(f.blocks) == 0 {
		return
	}
	b.locked(func() {
		for _, id := range f.ids() {
			if b.used[id] {
				b.c.found(checkFiles, "%s got %s again", b.name, id)
			}
			b.used[id] = true
		}
	})
	if len(f.transfers()) > 1 {
		b.c.mishaps.add("file of several payments to " + b.name)
	}
	b.dialect.execute(f)
}

// book puts an entry in the next statement.
func (b *houseBank) book(e bankEntry) bankEntry {
	b.locked(func() {
		b.next.entries = append(b.next.entries, e)
		b.next.closing.Minor += totalOf(e.parts).Minor
	})
	return e
}

// giveBack books the return of a payment.
func (b *houseBank) giveBack(o order, back bankBooking, code string) bankEntry {
	b.locked(func() { b.reasons[o.Reference] = code })
	return b.book(b.c.books.entry(returnEntry, b.c.books.receive("the return of "+string(o.Reference), back).credits...))
}

func (b *houseBank) closeStatement() {
	b.locked(func() {
		if s := b.next; len(s.entries) > 0 {
			s.to = time.Now().UTC()
			b.next = bankStatement{number: s.number + 1, day: s.day, from: s.to, opening: s.closing, closing: s.closing}
			b.send(func(string) []byte { return b.dialect.statement(s) })
		}
	})
}

func (b *houseBank) send(write func(id string) []byte) {
	id := b.c.books.nextNumber()
	file := write(id)
	pauses := map[mishap][]time.Duration{unharmed: {0}, reportRepeated: {0, 2 * time.Second}, reportOvertaken: {3 * time.Second}}
	for i, pause := range pauses[b.c.draw(b.post)] {
		b.c.later(pause, func() { b.server.bring(fmt.Sprint(id, "-", i, ".dat"), file) })
	}
}

// backlog counts what the bank has yet to tell, and the files on their way.
func (b *houseBank) backlog() (n int64) {
	b.locked(func() { n = int64(len(b.next.entries)) })
	return n + b.server.backlog()
}
