package nacha

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/moov-io/ach"
	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

// Read returns all of a file's entries, or none and an error that names the record and the cause.
// The library reads each record, but not the file: it refuses what banks really send, such as codes of their own.
func Read(content io.Reader) ([]Entry, error) {
	file := &bounded.File{Content: content, Limit: bounded.InboxBytes}
	in := records{text: bufio.NewReader(bounded.Decoded(file, encoding.Nop))}
	var r reader
	for {
		record, err := in.next()
		switch {
		case file.Failure != nil:
			return nil, file.Failure
		case errors.Is(err, io.EOF):
			return r.end(in.count)
		case err != nil:
			return nil, err
		}
		r.place = "record " + strconv.Itoa(in.count)
		if err := r.take(record); err != nil {
			return nil, fmt.Errorf("%s: %w", r.place, err)
		}
	}
}

type reader struct {
	entries []Entry
	place   string
	// inFile is set from a file's header to its control. inEntry is set while addenda may follow.
	inFile, inEntry bool
	// owed is set while the last entry lacks the addendum that it announced.
	owed             bool
	created, settled time.Time
	batch            Batch
	// ofBatch and ofFile sum the entries since the last control of each.
	ofBatch, ofFile totals
}

type totals struct{ debits, credits int }

func (t totals) check(of string, said totals) error {
	if t != said {
		return fmt.Errorf("the %s has debits of %s and credits of %s, and its control says %s and %s",
			of, dollars(t.debits), dollars(t.credits), dollars(said.debits), dollars(said.credits))
	}
	return nil
}

func (r *reader) take(record string) (err error) {
	if record[0] == '7' {
		return r.addendum(record)
	}
	if r.owed {
		return errors.New("the entry before it lacks its addendum")
	}
	r.inEntry = false
	switch record[0] {
	case '1':
		if r.inFile {
			return errors.New("another file begins before the control of the last")
		}
		r.inFile, r.created, r.ofFile = true, day(columns(record, 24, 29)), totals{}
	case '5':
		r.beginBatch(record)
	case '6':
		return r.entry(record)
	case '8':
		var control ach.BatchControl
		control.Parse(record)
		err = r.ofBatch.check("batch", totals{control.TotalDebitEntryDollarAmount, control.TotalCreditEntryDollarAmount})
		r.batch, r.settled, r.ofBatch = Batch{}, time.Time{}, totals{}
	case '9':
		if strings.Trim(record, "9 \x1a") == "" {
			return nil // it fills the last block
		}
		var control ach.FileControl
		control.Parse(record)
		err = r.ofFile.check("file", totals{control.TotalDebitEntryDollarAmountInFile, control.TotalCreditEntryDollarAmountInFile})
		r.inFile, r.ofFile = false, totals{}
	default:
		return fmt.Errorf("%.20q begins no ACH record: has the one before it more than 94 characters?", record)
	}
	return err
}

func (r *reader) beginBatch(record string) {
	var h ach.BatchHeader
	h.Parse(record)
	r.batch = Batch{
		Number: h.BatchNumber, CompanyName: h.CompanyName, CompanyID: h.CompanyIdentification,
		Class: h.StandardEntryClassCode, Description: h.CompanyEntryDescription, Effective: day(h.EffectiveEntryDate),
	}
	r.ofBatch, r.settled = totals{}, dayOfYear(h.SettlementDate, cmp.Or(r.created, r.batch.Effective))
}

var entryForm = regexp.MustCompile(`^6[2-5][1-9]\d{9}.{17}\d{10}.{39}[01]\d{15}$`)

func (r *reader) entry(record string) error {
	if len(r.entries) == bounded.HeldRecords {
		return bounded.ErrManyRecords
	}
	if !entryForm.MatchString(record) {
		return errors.New("the entry is cut short, or lacks a transaction code, a routing number, an amount or a trace number in its place")
	}
	var d ach.EntryDetail
	d.Parse(record)
	e := Entry{
		Kind: Ordinary, Place: r.place, Trace: d.TraceNumber, Amount: dollars(d.Amount), Debit: d.TransactionCode%10 >= 5,
		Date: cmp.Or(r.settled, r.created, r.batch.Effective), Batch: r.batch,
		Name: strings.TrimSpace(d.IndividualName), AccountNumber: strings.TrimSpace(d.DFIAccountNumber), Identification: strings.TrimSpace(d.IdentificationNumber),
		RoutingNumber: d.RDFIIdentification + d.CheckDigit, Savings: accountType(d.TransactionCode) == savings,
	}
	switch r.batch.Class {
	case ach.IAT:
		e.Name, e.AccountNumber, e.Identification = "", columns(record, 40, 74), ""
	case ach.CTX:
		e.Name = columns(record, 59, 74)
	}
	for _, t := range []*totals{&r.ofBatch, &r.ofFile} {
		if e.Debit {
			t.debits += d.Amount
		} else {
			t.credits += d.Amount
		}
	}
	r.entries, r.inEntry, r.owed = append(r.entries, e), true, d.AddendaRecordIndicator == 1
	return nil
}

func (r *reader) end(records int) ([]Entry, error) {
	switch {
	case records == 0:
		return nil, errors.New("the file is empty")
	case r.inFile, r.owed:
		return nil, fmt.Errorf("the file is cut short after %s (%w)", r.place, io.ErrUnexpectedEOF)
	}
	return r.entries, nil
}

// day is zero for what is no date.
func day(written string) time.Time {
	t, _ := time.Parse(dayLayout, written)
	return t
}

// dayOfYear finds a settlement date, which has no year, near another day.
func dayOfYear(written string, near time.Time) time.Time {
	n, _ := strconv.Atoi(written)
	if n < 1 || n > 366 || near.IsZero() {
		return time.Time{}
	}
	const halfYear = 183
	return time.Date(near.Year()+(near.YearDay()-n)/halfYear, time.January, n, 0, 0, 0, 0, time.UTC)
}
