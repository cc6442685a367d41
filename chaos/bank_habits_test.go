package chaos

import (
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

func withoutNumbers(sort entrySort, part bankBooking) bankEntry {
	part.number = ""
	return bankEntry{sort: sort, parts: []bankBooking{part}}
}

func byInstruction(e bankEntry) bankEntry {
	e.byInstruction = true
	return e
}

// orderHabits are what the bank does with an order, and how it tells of that.
var orderHabits = map[mishap]struct {
	state rail.State
	tell  func(b *talkativeBank, debit bankBooking)
}{
	"order accepted, settled and debited": {rail.Settled, func(b *talkativeBank, debit bankBooking) {
		b.tellStatus(debit, rail.Pending)
		b.tellStatus(debit, rail.Settled)
		b.tell(b.books.entry(debitEntry, debit))
	}},
	"order accepted, and then declined": {rail.Declined, func(b *talkativeBank, debit bankBooking) {
		b.tellStatus(debit, rail.Pending)
		b.tellStatus(debit, rail.Declined)
	}},
	"debit after a fee that quotes its reference": {rail.Settled, func(b *talkativeBank, debit bankBooking) {
		b.tell(b.books.entry(feeEntry, bankBooking{amount: money.Amount{Minor: -35, Currency: debit.amount.Currency}, order: debit.order}))
		b.tell(b.books.entry(debitEntry, debit))
	}},
	"debit by its instruction's id": {rail.Settled, func(b *talkativeBank, debit bankBooking) {
		b.tell(byInstruction(b.books.entry(debitEntry, debit)))
	}},
	"debit as a summary, and then in a batch": {rail.Settled, func(b *talkativeBank, debit bankBooking) {
		other := bankBooking{amount: money.Amount{Minor: -5000, Currency: debit.amount.Currency}, number: b.books.nextNumber(), order: "RENT"}
		batch := b.books.entry(debitEntry, other, debit)
		b.tell(summaryOf(batch))
		b.tell(batch)
	}},
	"debit told past the deadline": {rail.Settled, func(b *talkativeBank, debit bankBooking) {
		b.c.pause(stall)
		b.tell(b.books.entry(debitEntry, debit))
	}},
}

// depositHabit gives the entries of each notification that tells of a deposit.
type depositHabit struct {
	// twins are two credits that look alike.
	twins   bool
	reports func(b *talkativeBank, d *deposit) [][]bankEntry
}

func (d *deposit) details() bankEntry {
	return bankEntry{number: d.number, sort: creditEntry, parts: d.credits}
}

func summaryOf(e bankEntry) bankEntry {
	e.summary = true
	return e
}

func (b *talkativeBank) oneByOne(d *deposit) (entries []bankEntry) {
	for _, credit := range d.credits {
		entries = append(entries, b.books.entry(creditEntry, credit))
	}
	return entries
}

var depositHabits = map[mishap]depositHabit{
	"credits as a summary, and then in detail": {reports: func(_ *talkativeBank, d *deposit) [][]bankEntry {
		return [][]bankEntry{{summaryOf(d.details())}, {d.details()}}
	}},
	"credits in detail, and then as a summary": {reports: func(_ *talkativeBank, d *deposit) [][]bankEntry {
		return [][]bankEntry{{d.details()}, {summaryOf(d.details())}}
	}},
	"credit alone, and then in a batch": {reports: func(b *talkativeBank, d *deposit) [][]bankEntry {
		return [][]bankEntry{b.oneByOne(d)[1:], {d.details()}}
	}},
	"credits in a batch, and then one by one": {reports: func(b *talkativeBank, d *deposit) [][]bankEntry {
		return [][]bankEntry{{d.details()}, b.oneByOne(d)}
	}},
	"credit without, and then with its reference": {reports: func(b *talkativeBank, d *deposit) [][]bankEntry {
		return [][]bankEntry{{withoutNumbers(creditEntry, d.credits[0])}, b.oneByOne(d)}
	}},
	"credit whole, and then split": {reports: func(_ *talkativeBank, d *deposit) [][]bankEntry {
		whole := d.details()
		whole.parts = []bankBooking{{amount: totalOf(d.credits), sender: d.credits[0].sender, text: d.credits[0].text}}
		return [][]bankEntry{{whole}, {d.details()}}
	}},
	"twin credits, alone and then in a batch": {twins: true, reports: func(b *talkativeBank, d *deposit) [][]bankEntry {
		alone := b.oneByOne(d)
		return [][]bankEntry{alone[:1], alone[1:], {d.details()}}
	}},
	"twin credits with no references": {twins: true, reports: func(_ *talkativeBank, d *deposit) [][]bankEntry {
		return [][]bankEntry{{withoutNumbers(creditEntry, d.credits[0])}, {withoutNumbers(creditEntry, d.credits[1])}}
	}},
}

var returnHabits = map[mishap]depositHabit{
	"return by its instruction's id, and then by its own": {reports: func(b *talkativeBank, d *deposit) [][]bankEntry {
		back := b.books.entry(returnEntry, d.credits...)
		return [][]bankEntry{{byInstruction(back)}, {back}}
	}},
	"return without, and then with its reference": {reports: func(b *talkativeBank, d *deposit) [][]bankEntry {
		return [][]bankEntry{{withoutNumbers(returnEntry, d.credits[0])}, {b.books.entry(returnEntry, d.credits...)}}
	}},
}
