package statement

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
)

// feeCode finds the bank transaction sub-families of charges, commissions and taxes, and SWIFT's codes for them.
var feeCode = regexp.MustCompile(`^(CHRG|FEES|COMM|COMT|TAXE|NCHG|NCOM)\b`)

// interestCode is the sub-family of interest, or SWIFT's code for it.
var interestCode = regexp.MustCompile(`^(INTR|NINT)\b`)

// camtCosts is what an entry or a transfer says of its kind, of the amount ordered, and of charges.
type camtCosts struct {
	code, ownCode          string
	transacted, instructed camtAmount
	total                  camtAmount
	charges                []camtCharge
}

type camtCharge struct {
	amount   camtAmount
	included string
}

// cost reads an element that belongs to the costs, and passes over any other.
func (r camtReader) cost(c *camtCosts, path []byte) error {
	switch string(path) {
	case "BkTxCd/Domn/Fmly/SubFmlyCd":
		return r.text(&c.code)
	case "BkTxCd/Prtry/Cd":
		return r.text(&c.ownCode)
	case "AmtDtls/TxAmt/Amt":
		return r.amount(&c.transacted)
	case "AmtDtls/InstdAmt/Amt":
		return r.amount(&c.instructed)
	case "Chrgs/TtlChrgsAndTaxAmt":
		c.total = camtAmount{}
		return r.amount(&c.total)
	case "Chrgs/Amt", "Chrgs/Rcrd/Amt":
		if len(c.charges) == maxCharges {
			return faultAt(r.line(), "there are more than %d charges", maxCharges)
		}
		c.charges = append(c.charges, camtCharge{})
		return r.amount(&c.charges[len(c.charges)-1].amount)
	case "Chrgs/Rcrd/ChrgInclInd":
		if len(c.charges) > 0 {
			return r.text(&c.charges[len(c.charges)-1].included)
		}
	}
	return r.refuseStrayEntry()
}

// or fills what a transfer leaves out from its entry, of which it is the only one.
func (c camtCosts) or(entry camtCosts) camtCosts {
	c.transacted, c.instructed = cmp.Or(c.transacted, entry.transacted), cmp.Or(c.instructed, entry.instructed)
	if len(c.charges) == 0 && c.total.value == "" {
		c.charges, c.total = entry.charges, entry.total
	}
	return c
}

func (c camtCosts) isFee() bool {
	return feeCode.MatchString(strings.ToUpper(cmp.Or(c.code, c.ownCode)))
}

// minor is zero for an amount that is missing, unreadable or in another currency.
func (a camtAmount) minor(currency money.Currency) int64 {
	if amount, err := XMLAmount(currency, a.value); err == nil && a.currency == string(currency) {
		return amount.Minor
	}
	return 0
}

// sum adds up the charges that may be within the booked amount, and those that are said to be.
func (c camtCosts) sum(currency money.Currency) (possible, certain int64) {
	if len(c.charges) == 0 {
		return c.total.minor(currency), 0
	}
	for _, charge := range c.charges {
		minor := charge.amount.minor(currency)
		if charge.included == "" || isTrue(charge.included) {
			possible = min(possible+minor, money.MaxMinor)
		}
		if isTrue(charge.included) {
			certain = min(certain+minor, money.MaxMinor)
		}
	}
	return possible, certain
}

// within is how much of a debit is charges on top of the transfer. Early versions do not say whether
// charges are included, but the amount that was ordered shows it.
func (c camtCosts) within(booked money.Amount) int64 {
	debit := -booked.Minor
	possible, certain := c.sum(booked.Currency)
	ordered := cmp.Or(c.instructed.minor(booked.Currency), c.transacted.minor(booked.Currency))
	switch {
	case debit <= 0:
		return 0
	case possible == debit, ordered+possible == debit:
		return possible
	case ordered == debit && c.instructed.value != "", certain > debit:
		// The beneficiary bears them.
		return 0
	default:
		return certain
	}
}

// chargeBatch explains by charges why a batch's parts do not add up to it, if they do explain it.
func (e camtEntry) chargeBatch(line *Line) {
	currency := line.Amount.Currency
	gap, ofParts := line.Amount.Minor, int64(0)
	for i, part := range line.Parts {
		possible, _ := e.transfers[i].sum(currency)
		gap, ofParts = gap-part.Amount.Minor, ofParts+possible
	}
	ofEntry, _ := e.sum(currency)
	switch {
	case gap >= 0:
	case line.Amount.Minor > 0 && -gap == ofParts:
		// Each credit is what arrived.
		for i := range line.Parts {
			possible, _ := e.transfers[i].sum(currency)
			line.Parts[i].Amount.Minor -= possible
		}
	case -gap == ofParts, -gap == ofEntry:
		line.Charges = -gap
	}
}

func isTrue(value string) bool { return value == "true" || value == "1" }
