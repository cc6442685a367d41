package statement

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// The type codes are those of appendix A of BAI's Cash Management Balance Reporting Specifications, version 2.
const baiRemark = "890"

var (
	baiReversals = []int{123, 168, 252, 255, 257, 258, 261, 266, 395, 423, 468, 552, 555, 557, 558, 561, 566, 694}
	baiInterest  = []int{346, 354, 359}
	baiFees      = []int{398, 564, 567, 661, 698}
)

// baiSign is 0 for a code that is neither a credit's nor a debit's. Those from 720 are for loans, and from 920 the banks' own.
func baiSign(code int) int {
	switch {
	case code >= 100 && code < 400, code >= 720 && code < 730, code >= 920 && code < 960:
		return 1
	case code >= 400 && code < 700, code == 760, code >= 960 && code < 1000:
		return -1
	}
	return 0
}

// baiAmount reads minor units. An amount that is left out is zero.
func baiAmount(written string) (int64, error) {
	minor, err := strconv.ParseInt(cmp.Or(written, "0"), 10, 64)
	if err != nil || minor > money.MaxMinor || minor < -money.MaxMinor {
		return 0, fmt.Errorf("the amount %s is not up to 18 digits without a decimal mark", table.Quote(written))
	}
	return minor, nil
}

// skipFunds passes over a funds type and its fields, which say when the money may be used.
func (r *baiRecord) skipFunds() error {
	switch kind := strings.ToUpper(r.next()); kind {
	case "", "Z", "0", "1", "2":
	case "V":
		r.skip(2)
	case "S":
		r.skip(3)
	case "D":
		r.skip(2 * number(r.next()))
	default:
		return fmt.Errorf("the funds type %s is none of 0, 1, 2, S, V, D and Z", table.Quote(kind))
	}
	return nil
}

// The format leaves the text to each bank. These are labels that they give its parts.
var (
	baiEndToEnd = regexp.MustCompile(`(?m)^EREF: *(.*)`)
	baiPayer    = regexp.MustCompile(`(?m)(?:^DBNM:|\bORIG CO NAME:|\bORG=) *(.*?) *(?:$|  |\bORIG ID:|\b[A-Z]{3}=)`)
	baiPayee    = regexp.MustCompile(`(?m)(?:^CRNM:|\bIND NAME:|\bBNF=) *(.*?) *(?:$|  |\bTRN:|\b[A-Z]{3}=)`)
	baiTrace    = regexp.MustCompile(`(?i)\bTRACE ?(?:NUMBER|NO|ID)?[ #:.=]*(\d{15})\b`)
	baiBatch    = regexp.MustCompile(`(?i)\bBATCH ?(?:NUMBER|NO|ID)?[ #:.=]*0*([1-9]\d{0,6})\b`)
	baiReason   = regexp.MustCompile(`\b(R\d\d)\b`)
)

// baiLine reads what follows the funds type.
func baiLine(code string, amount money.Amount, rec *baiRecord) (Line, error) {
	kind := number(code)
	switch sign := baiSign(kind); {
	case sign == 0:
		return Line{}, faultAt(rec.line, "record 16: the type code %s is neither a credit's nor a debit's", table.Quote(code))
	case sign > 0 && amount.Minor < 0:
		return Line{}, faultAt(rec.line, "record 16: the type code %s is a credit's, and the amount is negative", code)
	case amount.Minor > 0:
		amount = signed(amount, sign < 0)
	}
	ofBank, ofCustomer := baiReference(rec.next()), baiReference(rec.next())
	text := strings.Join(rec.pieces, "\n")
	labelled := func(label *regexp.Regexp) string {
		if match := label.FindStringSubmatch(text); match != nil {
			return table.OneLine(match[1])
		}
		return ""
	}
	endToEnd := baiReference(labelled(baiEndToEnd))
	line := Line{Place: place(rec.line), Amount: amount, EntryReference: ofBank, Batch: labelled(baiBatch), Detail: Detail{
		Reference: cmp.Or(ofCustomer, endToEnd), BankReference: ofBank, Order: orderIn(ofCustomer, endToEnd), Text: table.OneLine(text),
		Reversal: slices.Contains(baiReversals, kind), Fee: slices.Contains(baiFees, kind), Interest: slices.Contains(baiInterest, kind),
		Trace: cmp.Or(traceIn(ofCustomer), labelled(baiTrace), traceIn(ofBank)),
	}}
	// The parties of a return keep the roles that they had in the original transfer.
	if (amount.Minor < 0) != line.Reversal {
		line.Counterparty = labelled(baiPayee)
	} else {
		line.Counterparty = labelled(baiPayer)
	}
	if line.Reversal {
		line.ReturnCode = labelled(baiReason)
	}
	if amount.Minor > 0 && line.Text != "" {
		line.Credit = &Credit{Remittance: line.Text}
		if line.Counterparty != "" {
			line.Credit.Sender = Party{Role: "debtor", Name: line.Counterparty}
		}
	}
	return line, refuseGarbled(rec.line, line.Reference)
}

// baiReference is also empty for the zeros with which banks fill the field.
func baiReference(field string) string {
	if strings.Trim(field, "0") == "" {
		return ""
	}
	return reference(field)
}

func traceIn(field string) string {
	if len(field) != 15 || !table.AllDigits(field) {
		return ""
	}
	return field
}
