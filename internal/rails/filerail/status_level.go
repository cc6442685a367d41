package filerail

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// level is what a report says of a group, a payment block or a transaction. It keeps only a little of
// each text, since all levels wait in memory and an outer one speaks for each of those in it.
type level struct {
	reference, messageID process.Reference
	// message is the kind of message that it answers, such as "pain.001".
	message, status, code, reason string
	counts                        counts
	isBlock                       bool
	duplicate                     bool
	amount                        reportedAmount

	group        *level
	transactions []*level
}

// writtenLevel is a level in the file. Each has some of these fields.
type writtenLevel struct {
	MessageID     string `xml:"OrgnlMsgId"`
	MessageName   string `xml:"OrgnlMsgNmId"`
	BlockID       string `xml:"OrgnlPmtInfId"`
	InstructionID string `xml:"OrgnlInstrId"`
	EndToEndID    string `xml:"OrgnlEndToEndId"`

	GroupStatus string   `xml:"GrpSts"`
	BlockStatus string   `xml:"PmtInfSts"`
	Status      string   `xml:"TxSts"`
	Reasons     []reason `xml:"StsRsnInf"`

	Number    string        `xml:"OrgnlNbOfTxs"`
	PerStatus []statusCount `xml:"NbOfTxsPerSts"`

	Instructed reportedAmount `xml:"OrgnlTxRef>Amt>InstdAmt"`
	Interbank  reportedAmount `xml:"OrgnlTxRef>IntrBkSttlmAmt"`

	Group        *originalGroup `xml:"OrgnlGrpInf"`
	Transactions []*level       `xml:"TxInfAndSts"`
}

// originalGroup is how a transaction of a pacs.002 names its message.
type originalGroup struct {
	MessageID   string `xml:"OrgnlMsgId"`
	MessageName string `xml:"OrgnlMsgNmId"`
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

var (
	// Some banks have no code for a duplicate, and say it in words.
	duplicate = regexp.MustCompile(`(?i)\b(AM05|DU0[1-5]|DUPL|RF01)\b|dupli[ck]|doppel|doublon|already (exist|been|rec|proc|sub|used)`)
	isoName   = regexp.MustCompile(`^(pain|pacs|camt)\.\d{3}`)
)

// UnmarshalXML implements xml.Unmarshaler.
func (l *level) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	var w writtenLevel
	if err := decoder.DecodeElement(&w, &start); err != nil {
		return err
	}
	*l = w.level()
	l.isBlock = start.Name.Local == "OrgnlPmtInfAndSts"
	return bounded.CheckValue("OrgnlTxRef", l.amount.Currency+strings.TrimSpace(l.amount.Value))
}

func (w writtenLevel) level() level {
	var words []string
	var code string
	for _, r := range w.Reasons {
		code = cmp.Or(code, process.Tidy(cmp.Or(r.Code, r.Proprietary), longestID))
		words = append(append(words, r.Code, r.Proprietary), r.Text...)
	}
	reason := table.OneLine(words...)
	l := level{
		reference: referenceIn(w.EndToEndID, w.InstructionID, w.BlockID, w.MessageID), messageID: referenceIn(w.MessageID),
		message: isoName.FindString(strings.ToLower(fmt.Sprintf("%.8s", strings.TrimSpace(w.MessageName)))),
		status:  strings.ToUpper(fmt.Sprintf("%.10s", strings.TrimSpace(w.Status+w.BlockStatus+w.GroupStatus))),
		reason:  fmt.Sprintf("%.*s", process.MaxMemo, reason), duplicate: duplicate.MatchString(reason),
		amount: cmp.Or(w.Instructed, w.Interbank), transactions: w.Transactions, code: code, counts: countsOf(w.Number, w.PerStatus),
	}
	if w.Group != nil {
		l.group = new(writtenLevel{MessageID: w.Group.MessageID, MessageName: w.Group.MessageName}.level())
	}
	return l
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
