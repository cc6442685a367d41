package sandbox

import (
	"bytes"
	_ "embed"
	"encoding/xml"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// report is a statement or a notification of one account.
type report struct {
	ID      string
	Created time.Time
	Account config.Debtor
	Opening money.Amount
	Entries []entry
}

// entry is one booking. A debit's amounts are negative.
type entry struct {
	Number string
	// At is when it was made, and Day its booking day.
	At      time.Time
	Day     string
	Sort    entrySort
	Pending bool
	// File and Batch are the payer's ids for the parts of a lump sum. SumOnly leaves those parts out.
	File, Batch string
	SumOnly     bool
	Parts       []callback.Data
}

// entrySort has the codes of a sort of entry: ISO 20022's family and subfamily, and BAI2's type.
type entrySort struct {
	ISO []string
	BAI int
}

var (
	paid        = entrySort{[]string{"ICDT", "DMCT"}, 495}
	received    = entrySort{[]string{"RCDT", "DMCT"}, 195}
	returned    = entrySort{[]string{"ICDT", "RRTN"}, 266}
	paidACH     = entrySort{BAI: 466}
	returnedACH = entrySort{BAI: 257}
)

// Total is what the entry books.
func (e entry) Total() (total money.Amount) {
	for _, part := range e.Parts {
		total = money.Amount{Minor: total.Minor + part.Amount.Minor, Currency: part.Amount.Currency}
	}
	return total
}

// Opened is the day on which the report begins.
func (r report) Opened() string {
	if len(r.Entries) == 0 {
		return r.Created.Format(time.DateOnly)
	}
	return r.Entries[0].Day
}

// Closing is the balance after all that is booked.
func (r report) Closing() money.Amount {
	balance := r.Opening
	for _, e := range r.Entries {
		if !e.Pending {
			balance.Minor += e.Total().Minor
		}
	}
	return balance
}

//go:embed iso20022.tmpl
var isoText string

var isoMessages = template.Must(template.New("").Funcs(template.FuncMap{
	"unsigned": func(a money.Amount) string { return strings.TrimPrefix(a.Value(), "-") },
	"day":      func(t time.Time) string { return t.Format(time.DateOnly) },
	"stamp":    func(t time.Time) string { return t.Format(time.RFC3339Nano) },
	"text": func(text any) (string, error) {
		var escaped strings.Builder
		err := xml.EscapeText(&escaped, fmt.Append(nil, text))
		return escaped.String(), err
	},
}).Parse(isoText))

// iso20022 writes a pain.002, a camt.054 or a camt.053.
func iso20022[T statusReport | report | []report](message string, content T) ([]byte, error) {
	file := bytes.NewBufferString(xml.Header)
	err := isoMessages.ExecuteTemplate(file, message, content)
	return file.Bytes(), err
}
