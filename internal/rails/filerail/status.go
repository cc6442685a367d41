package filerail

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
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

// appendNotices adds an item for each innermost level. A file of ours holds one payment, so nothing else is in its group.
func (r report) appendNotices(all []notice) []notice {
	before := len(all)
	sole := &level{}
	if len(r.Groups) == 1 {
		sole = r.Groups[0]
	}
	detailed := map[process.Reference]bool{}
	add := func(levels ...*level) {
		detailed[levels[len(levels)-1].messageID] = true
		all = append(all, statusOf(len(all) < wordyNotices, levels...))
	}
	for _, block := range r.Blocks {
		for _, tx := range block.transactions {
			add(tx, block, sole)
		}
		if len(block.transactions) == 0 {
			add(block, sole)
		}
	}
	groups := map[process.Reference]*level{}
	for _, group := range r.Groups {
		groups[group.messageID] = group
	}
	for _, tx := range r.Transactions {
		if tx.group == nil {
			add(tx, sole)
		} else {
			add(tx, tx.group, cmp.Or(groups[tx.group.messageID], &level{}))
		}
	}
	for _, group := range r.Groups {
		if !detailed[group.messageID] {
			all = append(all, statusOf(false, group))
		}
	}
	if len(all) == before {
		return append(all, notice{place: "the report", doubt: "names no message and no transaction"})
	}
	return all
}

// None of these says that the money has left.
var underWay = []string{"", "ACCP", "ACFC", "ACIS", "ACPD", "ACSP", "ACTC", "ACWC", "ACWP", "PART", "PATC", "PDNG", "RCVD"}

// payeeChecks tell how the payee's name compared with the account's, and not whether the bank will pay.
var payeeChecks = map[string]string{
	"RCVC": "the name matches the account",
	"RVMC": "the name is close to the account's, but not the same",
	"RVNM": "the name does not match the account",
	"RVNA": "the name could not be checked",
	"RVCM": "the check found a mismatch",
	"RVNC": "the check is not finished yet",
}

// statusOf reads levels from the innermost outwards: the first to give an id, or a status, decides it.
func statusOf(wordy bool, levels ...*level) notice {
	n := notice{reason: levels[0].reason}
	var status, message string
	var duplicate bool
	for i, l := range levels {
		n.reference, status, message = cmp.Or(n.reference, l.reference), cmp.Or(status, l.status), cmp.Or(message, l.message)
		if duplicate = duplicate || l.duplicate; wordy && i > 0 {
			n.reason = fmt.Sprintf("%.*s", process.MaxMemo, oneLine(n.reason, l.reason))
		}
	}
	n.place = fmt.Sprintf("status %s of %.40q", status, n.reference)
	switch {
	case slices.Contains(underWay, status):
	case message != "" && message != "pain.001" && message != "pacs.008":
		// A return or a recall carries the reference of the payment that it is about.
		n.doubt = "answers a " + message + ", which is not a credit transfer"
	case payeeChecks[status] != "":
		// With a close match, the bank's own words give the account's name.
		n.kind, n.reason = callback.TransferNoted, oneLine("Payee check: "+payeeChecks[status]+" ("+status+").", n.reason)
	case status == "RJCT" && duplicate:
		n.doubt = "rejects a duplicate, so the first copy may still be paid: ask the bank (" + n.reason + ")"
	case status == "RJCT":
		n.kind = callback.TransferDeclined
	case status == "ACSC" || status == "ACCC":
		var err error
		if n.amount, err = levels[0].amount.parse(); err != nil {
			n.doubt = err.Error()
		}
		n.kind = callback.TransferSettled
	default:
		n.doubt = "does not say whether the money left"
	}
	return n
}
