package filerail

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/table"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func isFinal(status string) bool { return status == rejected || isSettled(status) }

const rejected = "RJCT"

func isSettled(status string) bool { return status == "ACSC" || status == "ACCC" }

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
func statusOf(wordy bool, s scope, levels ...*level) notice {
	n := notice{reason: levels[0].reason}
	var status, message string
	var duplicate bool
	for i, l := range levels {
		n.reference, status, message = cmp.Or(n.reference, l.reference), cmp.Or(status, l.status), cmp.Or(message, l.message)
		n.code = cmp.Or(n.code, l.code)
		if duplicate = duplicate || l.duplicate; wordy && i > 0 {
			n.reason = fmt.Sprintf("%.*s", process.MaxMemo, table.OneLine(n.reason, l.reason))
		}
	}
	switch {
	case levels[0].reference != "":
	case s == theRest:
		n.reference = ""
	default:
		s = somePart
	}
	n.place = fmt.Sprintf("%sstatus %s of %.40q", s, status, n.reference)
	switch {
	// A mismatch somewhere in a file is told of the transfers that have it.
	case slices.Contains(underWay, status), s == theRest && status == "RVCM":
	case message != "" && message != "pain.001" && message != "pacs.008":
		// A return or a recall carries the reference of the payment that it is about.
		n.doubt = "answers a " + message + ", which is not a credit transfer"
	case payeeChecks[status] != "":
		// With a close match, the bank's own words give the account's name.
		n.kind, n.code, n.reason = callback.TransferNoted, "", table.OneLine("Payee check: "+payeeChecks[status]+" ("+status+").", n.reason)
	case status == rejected && duplicate:
		n.doubt = "rejects a duplicate, so the first copy may still be paid: ask the bank (" + n.reason + ")"
	case status == rejected:
		n.kind = callback.TransferDeclined
	case isSettled(status):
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
