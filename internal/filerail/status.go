package filerail

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/callback"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/statement"
)

// report is a pain.002, which has blocks, or a pacs.002, which has none.
type report struct {
	Groups       []level `xml:"OrgnlGrpInfAndSts"`
	Blocks       []level `xml:"OrgnlPmtInfAndSts"`
	Transactions []level `xml:"TxInfAndSts"`
}

// level is what a report says of a group, a payment block or a transaction. Each has some of these fields.
type level struct {
	MessageID     string `xml:"OrgnlMsgId"`
	MessageName   string `xml:"OrgnlMsgNmId"`
	BlockID       string `xml:"OrgnlPmtInfId"`
	InstructionID string `xml:"OrgnlInstrId"`
	EndToEndID    string `xml:"OrgnlEndToEndId"`

	GroupStatus string   `xml:"GrpSts"`
	BlockStatus string   `xml:"PmtInfSts"`
	Status      string   `xml:"TxSts"`
	Reasons     []reason `xml:"StsRsnInf"`

	Instructed reportedAmount `xml:"OrgnlTxRef>Amt>InstdAmt"`
	Interbank  reportedAmount `xml:"OrgnlTxRef>IntrBkSttlmAmt"`

	Group        *level  `xml:"OrgnlGrpInf"`
	Transactions []level `xml:"TxInfAndSts"`
}

type reason struct {
	Code        string   `xml:"Rsn>Cd"`
	Proprietary string   `xml:"Rsn>Prtry"`
	Text        []string `xml:"AddtlInf"`
}

type reportedAmount struct {
	Currency string `xml:"Ccy,attr"`
	Value    string `xml:",chardata"`
}

// news has an item for each innermost level. A file of ours holds one payment, so nothing else is in its group.
func (r report) news() (all []news) {
	var sole level
	if len(r.Groups) == 1 {
		sole = r.Groups[0]
	}
	detailed := map[string]bool{}
	add := func(levels ...level) {
		detailed[levels[len(levels)-1].MessageID] = true
		all = append(all, statusOf(levels))
	}
	for _, block := range r.Blocks {
		for _, tx := range block.Transactions {
			add(tx, block, sole)
		}
		if len(block.Transactions) == 0 {
			add(block, sole)
		}
	}
	groups := map[string]level{}
	for _, group := range r.Groups {
		groups[group.MessageID] = group
	}
	for _, tx := range r.Transactions {
		if tx.Group == nil {
			add(tx, sole)
		} else {
			add(tx, *tx.Group, groups[tx.Group.MessageID])
		}
	}
	for _, group := range r.Groups {
		if !detailed[group.MessageID] {
			all = append(all, statusOf([]level{group}))
		}
	}
	if len(all) == 0 {
		return []news{{place: "the report", doubt: "names no message and no transaction"}}
	}
	return all
}

var (
	// None of these says that the money has left.
	underWay = []string{"", "ACCP", "ACFC", "ACIS", "ACPD", "ACSP", "ACTC", "ACWC", "ACWP", "PART", "PATC", "PDNG", "RCVD"}
	// Some banks have no code for a duplicate, and say it in words.
	duplicate = regexp.MustCompile(`(?i)\b(AM05|DU0[1-5]|DUPL|RF01)\b|dupli[ck]|doppel|doublon|already (exist|been|rec|proc|sub|used)`)
	isoName   = regexp.MustCompile(`^(pain|pacs|camt)\.\d{3}`)
)

// statusOf reads levels from the innermost outwards: the first to give an id, or a status, decides it.
func statusOf(levels []level) news {
	var ids, words []string
	var status, message string
	for _, l := range levels {
		ids = append(ids, l.EndToEndID, l.InstructionID, l.BlockID, l.MessageID)
		status = cmp.Or(status, strings.ToUpper(strings.TrimSpace(l.Status+l.BlockStatus+l.GroupStatus)))
		message = cmp.Or(message, isoName.FindString(strings.ToLower(strings.TrimSpace(l.MessageName))))
		for _, r := range l.Reasons {
			words = append(append(words, r.Code, r.Proprietary), r.Text...)
		}
	}
	n := news{reference: referenceIn(ids...), reason: strings.Join(strings.Fields(strings.Join(words, " ")), " ")}
	n.place = fmt.Sprintf("status %.10s of %.40q", status, n.reference)
	switch {
	case slices.Contains(underWay, status):
	case message != "" && message != "pain.001" && message != "pacs.008":
		// A return or a recall carries the reference of the payment that it is about.
		n.doubt = "answers a " + message + ", which is not a credit transfer"
	case status == "RJCT" && duplicate.MatchString(n.reason):
		n.doubt = "rejects a duplicate, so the first copy may still be paid: ask the bank (" + n.reason + ")"
	case status == "RJCT":
		n.kind = callback.TransferDeclined
	case status == "ACSC" || status == "ACCC":
		var err error
		if n.amount, err = cmp.Or(levels[0].Instructed, levels[0].Interbank).parse(); err != nil {
			n.doubt = err.Error()
		}
		n.kind = callback.TransferSettled
	default:
		n.doubt = "does not say whether the money left"
	}
	return n
}

func (a reportedAmount) parse() (money.Amount, error) {
	if a == (reportedAmount{}) {
		return money.Amount{}, nil
	}
	currency, err := money.ParseCurrency(a.Currency)
	if err != nil {
		return money.Amount{}, fmt.Errorf("the currency %w", err)
	}
	amount, err := statement.XMLAmount(currency, a.Value)
	if err == nil && amount.Minor == 0 {
		return money.Amount{}, errors.New("the amount is zero")
	}
	return amount, err
}
