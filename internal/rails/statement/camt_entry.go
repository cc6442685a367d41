package statement

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// returnCodes are the bank transaction sub-families of returned, unpaid and recalled transfers.
var returnCodes = []string{"RRTN", "ARET", "AREV", "UPDD", "PRDD", "RPCR", "RCDD"}

// camtAmount is an amount as it is written.
type camtAmount struct {
	value, currency, direction string
	line                       int
}

func (r camtReader) amount(into *camtAmount) error {
	if into.value != "" {
		return faultAt(r.line(), "<Amt> is given twice")
	}
	into.currency, into.line = r.attribute("Ccy"), r.line()
	return r.text(&into.value)
}

func (a camtAmount) parse() (money.Amount, error) {
	if a.value == "" {
		return money.Amount{}, faultAt(a.line, "the amount in <Amt> is missing")
	}
	if a.direction != "CRDT" && a.direction != "DBIT" {
		return money.Amount{}, faultAt(a.line, "the amount's <CdtDbtInd> is %s, not CRDT or DBIT", table.Quote(a.direction))
	}
	currency, err := table.CurrencyOf(a.currency)
	if err != nil {
		return money.Amount{}, faultAt(a.line, "%v", err)
	}
	amount, err := XMLAmount(currency, a.value)
	if err != nil {
		return amount, faultAt(a.line, "%v", err)
	}
	return signed(amount, a.direction == "DBIT"), nil
}

// camtEntry is an Ntry as it is written.
type camtEntry struct {
	amount                                       camtAmount
	booked, valued                               time.Time
	status, reversal, id, batch, message, remark string
	camtCosts
	transfers []camtTransfer
}

func (r camtReader) entry(created time.Time) (Line, error) {
	at, start := r.line(), r.decoder.InputOffset()
	e := camtEntry{amount: camtAmount{line: at}}
	err := r.within(func(path []byte) error {
		if len(e.transfers) > maxParts || r.decoder.InputOffset()-start > maxEntryBytes {
			return faultAt(at, "the entry has more than %d parts or %d MiB", maxParts, maxEntryBytes>>20)
		}
		return r.entryElement(&e, path)
	})
	if err != nil {
		return Line{}, err
	}
	line, err := e.line(created)
	line.Place = place(at)
	return line, err
}

func (r camtReader) entryElement(e *camtEntry, path []byte) error {
	switch string(path) {
	case "Amt":
		return r.amount(&e.amount)
	case "CdtDbtInd":
		return r.text(&e.amount.direction)
	case "RvslInd":
		return r.text(&e.reversal)
	case "Sts":
		return r.status(&e.status)
	case "BookgDt/Dt", "BookgDt/DtTm":
		return r.moment(&e.booked)
	case "ValDt/Dt", "ValDt/DtTm":
		return r.moment(&e.valued)
	case "AcctSvcrRef":
		return r.text(&e.id)
	case "NtryDtls/Btch/MsgId":
		return r.text(&e.message)
	case "NtryDtls/Btch/PmtInfId":
		return r.text(&e.batch)
	case "AddtlNtryInf":
		return r.text(&e.remark)
	case "NtryDtls/TxDtls":
		transfer, err := r.transfer()
		e.transfers = append(e.transfers, transfer)
		return err
	}
	return r.cost(&e.camtCosts, path)
}

// status is the element's own text in early versions, and that of its one child in later ones.
func (r camtReader) status(into *string) error {
	err := r.within(func([]byte) error { return nil })
	*into = strings.ToUpper(strings.TrimSpace(string(r.chars)))
	return err
}

func (e camtEntry) line(created time.Time) (Line, error) {
	amount, err := e.amount.parse()
	if err != nil {
		return Line{}, err
	}
	date := cmp.Or(e.booked, e.valued)
	year, month, day := cmp.Or(date, created).Date()
	line := Line{
		Date: time.Date(year, month, day, 0, 0, 0, 0, time.UTC), Undated: date.IsZero(),
		Amount: amount, Pending: e.status != "BOOK" && e.status != "", Batch: reference(e.batch), EntryReference: reference(e.id),
	}
	if len(e.transfers) > 1 {
		for _, transfer := range e.transfers {
			part, err := transfer.part(e)
			if err != nil {
				return Line{}, err
			}
			line.Parts = append(line.Parts, part)
		}
		line.Reversal = e.isReversal()
		e.chargeBatch(&line)
	} else {
		var only camtTransfer
		if len(e.transfers) == 1 {
			only = e.transfers[0]
		}
		line.Detail = only.detail(e, e.amount.direction)
		line.Batch, line.Charges = cmp.Or(line.Batch, reference(only.batch)), only.costs(e).within(amount)
	}
	line.BankReference = cmp.Or(reference(e.id), line.BankReference)
	line.Text = cmp.Or(line.Text, table.OneLine(e.remark))
	return line, nil
}

func (e camtEntry) isReversal() bool {
	return isTrue(e.reversal) || slices.Contains(returnCodes, e.code)
}
