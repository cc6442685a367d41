package statement

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// camtReader reads camt.052, .053 and .054, whose versions differ in little that matters here.
type camtReader struct {
	*cursor
	visitor Visitor
}

func readCamt(in *input, v Visitor) error {
	r := camtReader{newCursor(in), v}
	messages := 0
	err := r.within(func([]byte) error {
		switch r.name() {
		case "BkToCstmrStmt", "BkToCstmrDbtCdtNtfctn", "BkToCstmrAcctRpt":
			messages++
			return r.message()
		}
		return nil
	})
	if err == nil && messages == 0 {
		return faultAt(1, "the XML is not camt.052, camt.053 or camt.054: it has no <BkToCstmrStmt> or the like")
	}
	return err
}

func (r camtReader) message() error {
	var created time.Time
	name, line, statements := r.name(), r.line(), 0
	err := r.within(func(path []byte) error {
		switch string(path) {
		case "GrpHdr/CreDtTm":
			return r.moment(&created)
		case "Stmt", "Ntfctn", "Rpt":
			statements++
			return r.statement(Statement{Message: camtMessages[r.name()], Partial: r.name() != "Stmt", Created: created})
		}
		return r.refuseStrayEntry()
	})
	if err == nil && statements == 0 {
		return faultAt(line, "<%s> holds no statement: it has no <Stmt>, <Ntfctn> or <Rpt>", name)
	}
	return err
}

func (r camtReader) refuseStrayEntry() error {
	if r.name() == "Ntry" {
		return faultAt(r.line(), "<Ntry> is not directly inside a statement")
	}
	return nil
}

func (r camtReader) statement(s Statement) error {
	line := r.line()
	balances := map[string]*money.Amount{}
	err := r.within(func(path []byte) error {
		switch string(path) {
		case "Id":
			return r.text(&s.ID)
		case "CreDtTm":
			return r.moment(&s.Created)
		case "FrToDt/FrDtTm":
			return r.moment(&s.From)
		case "FrToDt/ToDtTm":
			return r.moment(&s.To)
		case "Acct/Id/IBAN", "Acct/Id/Othr/Id":
			return r.text(&s.Account)
		case "Acct/Ccy":
			return r.currency(&s.Currency)
		case "Bal":
			return r.balance(&s, balances)
		case "Ntry":
			return r.visitEntry(&s)
		}
		return r.refuseStrayEntry()
	})
	if err != nil {
		return err
	}
	if s.Account == "" {
		return faultAt(line, "the statement has no account in <Acct>")
	}
	if available := cmp.Or(balances["CLAV"], balances["OPAV"], balances["ITBD"], balances["ITAV"]); available != nil {
		s.Currency = cmp.Or(s.Currency, available.Currency)
	}
	return r.visitor.End(s)
}

func (r camtReader) visitEntry(s *Statement) error {
	if s.Account == "" {
		return faultAt(r.line(), "the statement has no account in <Acct> before its entries")
	}
	line, err := r.entry(s.Created)
	if err != nil {
		return err
	}
	s.Currency = cmp.Or(s.Currency, line.Amount.Currency)
	return r.visitor.Line(*s, line)
}

func (r camtReader) balance(s *Statement, byCode map[string]*money.Amount) error {
	var code, day string
	written := camtAmount{line: r.line()}
	err := r.within(func(path []byte) error {
		switch string(path) {
		case "Tp/CdOrPrtry/Cd":
			return r.text(&code)
		case "Amt":
			return r.amount(&written)
		case "CdtDbtInd":
			return r.text(&written.direction)
		case "Dt/Dt", "Dt/DtTm":
			return r.text(&day)
		}
		return nil
	})
	if err != nil {
		return err
	}
	switch code {
	case "OPBD", "PRCD", "CLBD", "OPAV", "CLAV", "ITBD", "ITAV":
		amount, err := written.parse()
		if err != nil {
			return err
		}
		byCode[code] = &amount
	}
	if code == "CLBD" && s.To.IsZero() {
		s.To, _ = time.Parse(time.DateOnly, fmt.Sprintf("%.10s", day)) // without a date, the end stays unknown
	}
	s.Opening, s.Closing = cmp.Or(byCode["OPBD"], byCode["PRCD"]), byCode["CLBD"]
	if booked := cmp.Or(s.Opening, s.Closing); booked != nil {
		s.Currency = cmp.Or(s.Currency, booked.Currency)
	}
	return nil
}

func (r camtReader) currency(into *money.Currency) (err error) {
	var code string
	if err = r.text(&code); err != nil || code == "" || code == "XXX" { // XXX marks an account in several currencies.
		return err
	}
	if *into, err = table.CurrencyOf(code); err != nil {
		return faultAt(r.line(), "%v", err)
	}
	return nil
}

// moment reads a date or a time. One without a zone is taken as UTC.
func (r camtReader) moment(into *time.Time) error {
	var value string
	if err := r.text(&value); err != nil || value == "" {
		return err
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02Z07:00", "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, strings.Replace(value, "T24:00:00", "T23:59:59", 1)); err == nil {
			*into = t
			return nil
		}
	}
	return faultAt(r.line(), "%s is not a date such as 2026-03-01", table.Quote(value))
}
