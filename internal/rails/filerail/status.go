package filerail

import (
	"cmp"

	"github.com/sluice-gateway/sluice/internal/process"
)

// report is a pain.002, which has blocks, or a pacs.002, which has none.
type report struct {
	Groups       []*level `xml:"OrgnlGrpInfAndSts"`
	Blocks       []*level `xml:"OrgnlPmtInfAndSts"`
	Transactions []*level `xml:"TxInfAndSts"`
}

// wordyNotices is how many items of a file take over the reasons of the levels around them. Any more would
// let one long text fill the memory.
const wordyNotices = 5000

// appendNotices adds an item for each level, those within a level before its own. perPayment relies on that order.
func (r report) appendNotices(all []notice) []notice {
	before := len(all)
	sole := &level{}
	if len(r.Groups) == 1 {
		sole = r.Groups[0]
	}
	torn := r.tornBlocks()
	within := map[process.Reference][]*level{}
	add := func(s scope, inner []*level, levels ...*level) {
		n := statusOf(len(all) < wordyNotices && s != theRest, s, levels...)
		switch own := levels[0]; {
		case s == oneTransaction || n.doubt != "":
		case own.isBlock && torn[own.reference]:
			n.doubt = "gives one block several statuses: ask the bank"
		case own.countsUnnamed(cmp.Or(own.status, levels[len(levels)-1].status), inner):
			n.doubt = "counts transfers with another status, and does not say which they are: ask the bank"
		}
		all = append(all, n)
	}
	addTransaction := func(levels ...*level) {
		group := levels[len(levels)-1].messageID
		within[group] = append(within[group], levels[0])
		add(oneTransaction, nil, levels...)
	}
	addOuter := func(inner []*level, levels ...*level) {
		if len(inner) == 0 {
			add(theWhole, nil, levels...)
		} else {
			add(theRest, inner, levels...)
		}
	}
	for _, block := range r.Blocks {
		for _, tx := range block.transactions {
			addTransaction(tx, block, sole)
		}
		within[sole.messageID] = append(within[sole.messageID], block)
		addOuter(block.transactions, block, sole)
	}
	groups := map[process.Reference]*level{}
	for _, group := range r.Groups {
		groups[group.messageID] = group
	}
	for _, tx := range r.Transactions {
		if tx.group == nil {
			addTransaction(tx, sole)
		} else {
			addTransaction(tx, tx.group, cmp.Or(groups[tx.group.messageID], &level{}))
		}
	}
	for _, group := range r.Groups {
		addOuter(within[group.messageID], group)
	}
	if len(all) == before {
		return append(all, notice{place: "the report", doubt: "names no message and no transaction"})
	}
	return all
}

// tornBlocks are those that the report repeats with another status, when one of the two would end a payment.
func (r report) tornBlocks() map[process.Reference]bool {
	first, torn := map[process.Reference]string{}, map[process.Reference]bool{}
	for _, block := range r.Blocks {
		if status, seen := first[block.reference]; !seen {
			first[block.reference] = block.status
		} else if status != block.status && (isFinal(status) || isFinal(block.status)) {
			torn[block.reference] = true
		}
	}
	return torn
}
