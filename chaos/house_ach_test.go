package chaos

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

const (
	lumpForFile  mishap = "ACH debit for a whole file"
	lumpForBatch mishap = "ACH debit for each batch"
	debitByTrace mishap = "ACH debit for each entry, by its trace number"

	achReturned mishap = "ACH return"
	achChanged  mishap = "ACH notice of change"
)

// achBank takes NACHA files. It never says that it has paid, but for the debits in its BAI2 statements.
type achBank struct {
	*houseBank
	files, entries *deck[mishap]
	answers        atomic.Int32
}

func newACHBank(c *campaign) *houseBank {
	// A day has only 36 file ids, so a longer campaign needs a longer window.
	b := newHouseBank(c, "usbank", "USD", max(shortWindow, time.Duration(*chaosProcesses)*8*time.Millisecond))
	b.scheme, b.files = "ACH", fmt.Sprintf("format: nacha, debtor: {name: Acme, routingNumber: %q, accountNumber: %q, id: %q}", achRouting, achAccount, achCompany)
	b.dialect = &achBank{
		houseBank: b,
		files:     newDeck(c.dice("ACH files"), map[mishap]int{lumpForFile: 1, lumpForBatch: 1, debitByTrace: 1}),
		entries:   newDeck(c.dice("ACH entries"), map[mishap]int{unharmed: 2, achReturned: 1, achChanged: 1}),
	}
	return b
}

func (*achBank) read(file []byte) (orderFile, error) { return readNACHA(file) }
func (*achBank) statement(s bankStatement) []byte    { return bai2(s) }
func (*achBank) credit(bankEntry)                    {}

func (b *achBank) execute(f orderFile) {
	b.turnTo(f.blocks[0].effective())
	habit := b.c.draw(b.files)
	var debits []bankBooking
	for i, block := range f.blocks {
		for _, o := range block.orders {
			debit := b.c.books.execute(o.Transfer, rail.Settled)
			if debit.order = o.trace; habit == debitByTrace {
				b.book(b.c.books.entry(debitEntry, debit))
			}
			debits = append(debits, debit)
		}
		if habit == lumpForBatch || habit == lumpForFile && i == len(f.blocks)-1 {
			b.book(summaryOf(b.c.books.entry(debitEntry, debits...)))
			debits = nil
		}
	}
	for _, block := range f.blocks {
		for _, o := range block.orders {
			b.mayAnswer(block, o)
		}
	}
}

// turnTo moves the bank's calendar on, since the campaign cannot wait for a batch's day.
func (b *achBank) turnTo(day time.Time) {
	var same bool
	if b.locked(func() { same = b.next.day.Equal(day) }); !same {
		b.closeStatement()
		b.locked(func() { b.next.day = day })
	}
}

func (b *achBank) mayAnswer(block orderBlock, o order) {
	own, code, corrected := int(b.answers.Add(1)), "R02", ""
	switch b.c.draw(b.entries) {
	case achReturned:
		b.giveBack(o, bankBooking{amount: o.Amount, order: o.trace, text: "ACH RETURN " + code}, code)
	case achChanged:
		code, corrected = "C01", fmt.Sprint(900000+own)
		b.locked(func() { b.changes[o.Reference] = corrected })
	default:
		return
	}
	b.send(func(string) []byte { return nachaAnswer(block, o, own, code, corrected) })
}
