package statement

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
)

// JSON is a Visitor that writes one document as the lines come.
type JSON struct {
	out        io.Writer
	statements int
	tally      Tally
}

// NewJSON begins a document, which Close ends.
func NewJSON(out io.Writer) *JSON { return &JSON{out: out} }

type jsonTransfer struct {
	Amount        string         `json:"amount,omitempty"`
	Currency      money.Currency `json:"currency,omitempty"`
	Reference     string         `json:"reference"`
	BankReference string         `json:"bank_reference,omitempty"`
	Counterparty  string         `json:"counterparty,omitempty"`
	Text          string         `json:"text,omitempty"`
	Reversal      bool           `json:"reversal,omitempty"`
	Trace         string         `json:"trace,omitempty"`
	ReturnCode    string         `json:"return_code,omitempty"`
}

type jsonLine struct {
	Date string `json:"date"`
	jsonTransfer
	Undated bool           `json:"undated,omitempty"`
	Pending bool           `json:"pending,omitempty"`
	Batch   string         `json:"batch,omitempty"`
	Parts   []jsonTransfer `json:"parts,omitempty"`
}

type jsonHead struct {
	Account  string         `json:"account"`
	Currency money.Currency `json:"currency"`
	ID       string         `json:"id,omitempty"`
}

// jsonTail is what is known only after the last line.
type jsonTail struct {
	Partial     bool          `json:"partial"`
	Opening     *money.Amount `json:"opening,omitempty"`
	Closing     *money.Amount `json:"closing,omitempty"`
	AddsUp      *bool         `json:"adds_up,omitempty"`
	Discrepancy string        `json:"discrepancy,omitempty"`
}

func transferJSON(amount money.Amount, d Detail) jsonTransfer {
	t := jsonTransfer{"", amount.Currency, d.Reference, d.BankReference, d.Counterparty, d.Text, d.Reversal, d.Trace, d.ReturnCode}
	if amount.Currency != "" {
		t.Amount = amount.Value()
	}
	return t
}

// Line writes a line, after its statement's beginning if it is the first.
func (j *JSON) Line(s Statement, l Line) error {
	line := jsonLine{l.Date.Format(time.DateOnly), transferJSON(l.Amount, l.Detail), l.Undated, l.Pending, l.Batch, nil}
	for _, part := range l.Parts {
		line.Parts = append(line.Parts, transferJSON(part.Amount, part.Detail))
	}
	separator := ","
	if j.tally.Lines == 0 {
		separator = ""
		if err := j.begin(s); err != nil {
			return err
		}
	}
	j.tally.Add(s, l)
	return j.members(separator+"\n{", line, "}")
}

func (j *JSON) begin(s Statement) error {
	before := ",\n{"
	if j.statements++; j.statements == 1 {
		before = `{"statements":[{`
	}
	return j.members(before, jsonHead{s.Account, s.Currency, s.ID}, `,"lines":[`)
}

// End writes a statement's balances.
func (j *JSON) End(s Statement) error {
	if j.tally.Lines == 0 {
		if err := j.begin(s); err != nil {
			return err
		}
	}
	tail := jsonTail{Partial: s.Partial, Opening: s.Opening, Closing: s.Closing, Discrepancy: s.Discrepancy}
	if addsUp, known := j.tally.AddsUp(s); known {
		tail.AddsUp = &addsUp
	}
	j.tally = Tally{}
	return j.members("],", tail, "}")
}

// Close ends the document.
func (j *JSON) Close() error {
	end := "]}\n"
	if j.statements == 0 {
		end = `{"statements":[` + end
	}
	_, err := io.WriteString(j.out, end)
	return err
}

// members writes an object without its braces.
func (j *JSON) members(before string, object any, after string) error {
	text, err := json.Marshal(object)
	if err == nil {
		_, err = fmt.Fprintf(j.out, "%s%s%s", before, text[1:len(text)-1], after)
	}
	return err
}
