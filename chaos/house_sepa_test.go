package chaos

import (
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

const (
	fileRejected     mishap = "whole file rejected"
	blockRejected    mishap = "one block rejected"
	transferRejected mishap = "one transfer rejected"

	lumpAlone    mishap = "lump sum with only its block's id"
	lumpAdvised  mishap = "lump sum whose parts are in a notification"
	lumpSettled  mishap = "lump sum, and a status for each part"
	singleTold   mishap = "single debits, in a notification too"
	singleUntold mishap = "single debits, only in a statement"

	backTold   mishap = "return, in a file of its own too"
	backUntold mishap = "return, only in a statement"
)

const sepaIBAN = "DE02120300000000202051"

// sepaBank speaks ISO 20022.
type sepaBank struct {
	*houseBank
	iso20022
	files, blocks, transfers, credits *deck[mishap]
}

func newSEPABank(c *campaign) *houseBank {
	b := newHouseBank(c, "eurobank", "EUR", shortWindow)
	b.scheme, b.files = "SEPA", "debtor: {name: Acme, iban: "+sepaIBAN+"}"
	b.dialect = sepaBank{
		houseBank: b, iso20022: iso20022{today(), sepaIBAN},
		files:     newDeck(c.dice("SEPA files"), map[mishap]int{unharmed: 1, fileRejected: 1, blockRejected: 1, transferRejected: 2}),
		blocks:    newDeck(c.dice("SEPA blocks"), map[mishap]int{lumpAlone: 1, lumpAdvised: 1, lumpSettled: 1, singleTold: 1, singleUntold: 1}),
		transfers: newDeck(c.dice("SEPA transfers"), map[mishap]int{unharmed: 4, backTold: 1, backUntold: 1}),
		credits:   newDeck(c.dice("SEPA credits"), map[mishap]int{unharmed: 1, "credit, only in a statement": 1}),
	}
	return b
}

func (sepaBank) read(file []byte) (orderFile, error) { return readPain001(file) }

func (b sepaBank) execute(f orderFile) {
	first, fate := &f.blocks[0], b.c.draw(b.files)
	switch fate {
	case fileRejected:
		for _, block := range f.blocks {
			b.reject(block.orders...)
		}
		b.tellStatus(rail.Declined, f.id)
		return
	case blockRejected:
		b.reject(first.orders...)
		b.tellStatus(rail.Declined, f.id, first.id)
		first.orders = nil
	case transferRejected:
		b.reject(first.orders[0])
		b.tellStatus(rail.Declined, f.id, first.id, string(first.orders[0].Reference))
		first.orders = first.orders[1:]
	default:
		b.tellStatus(rail.Pending, f.id)
	}
	for i, block := range f.blocks {
		if len(block.orders) > 0 {
			b.pay(f, block, i == 0 && fate == transferRejected)
		}
	}
}

func (b sepaBank) reject(orders ...order) {
	for _, o := range orders {
		b.c.books.execute(o.Transfer, rail.Declined)
		b.locked(func() { b.reasons[o.Reference] = rejectionCode })
	}
}

func (b sepaBank) pay(f orderFile, block orderBlock, lacksOne bool) {
	lump := b.c.books.entry(debitEntry)
	for _, o := range block.orders {
		lump.parts = append(lump.parts, b.c.books.execute(o.Transfer, rail.Settled))
	}
	habit := b.c.draw(b.blocks)
	if habit == lumpAdvised || lacksOne && (habit == lumpAlone || habit == lumpSettled) {
		b.locked(func() { b.puzzles[totalOf(lump.parts)] = true })
	}
	switch habit {
	case singleTold, singleUntold:
		for _, debit := range lump.parts {
			if e := b.book(b.c.books.entry(debitEntry, debit)); habit == singleTold {
				b.notify(e)
			}
		}
	case lumpAdvised:
		b.book(summaryOf(lump))
		b.notify(lump)
	default:
		lump.block = block.id
		if b.book(summaryOf(lump)); habit == lumpSettled {
			b.tellSettled(f, block)
		}
	}
	for _, o := range block.orders {
		b.mayReturn(o)
	}
}

// mayReturn gives back half, since only that would fit twice.
func (b sepaBank) mayReturn(o order) {
	if fate := b.c.draw(b.transfers); fate != unharmed {
		half := bankBooking{amount: o.Amount, order: string(o.Reference)}
		half.amount.Minor /= 2
		if e := b.giveBack(o, half, returnCode); fate == backTold {
			b.notify(e)
		}
	}
}

func (b sepaBank) credit(e bankEntry) {
	if b.c.draw(b.credits) == unharmed {
		b.notify(e)
	}
}

func (b sepaBank) tellSettled(f orderFile, block orderBlock) {
	for _, o := range block.orders {
		b.tellStatus(rail.Settled, f.id, block.id, string(o.Reference))
	}
}

func (b sepaBank) tellStatus(state rail.State, path ...string) {
	b.send(func(id string) []byte { return b.status(id, state, path...) })
}

func (b sepaBank) notify(e bankEntry) {
	b.send(func(id string) []byte { return b.notification(id, e) })
}
