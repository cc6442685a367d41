package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moov-io/ach"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// takeACH pays a NACHA file. The format has no rejection: a bank refuses a bad file by a call, and an entry comes back.
func (d desk) takeACH(ctx context.Context, content []byte) error {
	reader := ach.NewReader(bytes.NewReader(content))
	// The origin is a company's id, and no routing number.
	reader.SetValidation(&ach.ValidateOpts{BypassOriginValidation: true})
	file, err := reader.Read()
	if err == nil {
		err = file.Validate()
	}
	if err == nil && strings.TrimSpace(file.Header.ImmediateDestination) != d.Files.Debtor.RoutingNumber {
		err = errors.New("it is for another bank")
	}
	if err != nil {
		return badRequest{fmt.Errorf("a file is refused: %w", err)}
	}
	err = d.onlyOnce(ctx, "file "+file.Header.FileCreationDate+file.Header.FileCreationTime+file.Header.FileIDModifier)
	for _, batch := range file.Batches {
		if err == nil {
			err = d.takeBatch(ctx, batch)
		}
	}
	return err
}

func (d desk) onlyOnce(ctx context.Context, ids ...string) error {
	fresh, err := d.firstSeesAll(ctx, ids)
	if used := slices.Index(fresh, false); err == nil && used >= 0 {
		return badRequest{fmt.Errorf("a file is refused: %s was used before", ids[used])}
	}
	return err
}

func (d desk) takeBatch(ctx context.Context, batch ach.Batcher) error {
	header := batch.GetHeader()
	if !strings.HasSuffix(strings.TrimSpace(header.CompanyIdentification), d.Files.Debtor.ID) || header.ServiceClassCode != ach.CreditsOnly {
		return badRequest{fmt.Errorf("a file is refused: batch %d is not of this company's credits", header.BatchNumber)}
	}
	effective, err := time.Parse("060102", header.EffectiveEntryDate)
	if err != nil {
		return badRequest{fmt.Errorf("a file is refused: batch %d has no effective date", header.BatchNumber)}
	}
	lump := entry{Sort: paidACH, Day: effective.Format(time.DateOnly), Batch: strconv.Itoa(header.BatchNumber)}
	var orders []order
	var ids, traces []string
	headerRecord := header.String()
	for _, e := range batch.GetEntries() {
		o := order{Records: [2]string{headerRecord, e.String()}, Transfer: rail.Transfer{
			Reference: process.Reference(strings.TrimSpace(e.IdentificationNumber)), Amount: money.Amount{Minor: int64(e.Amount), Currency: d.Currency},
		}}
		for _, addenda := range e.Addenda05 {
			o.Memo += addenda.PaymentRelatedInformation
		}
		if ids = append(ids, "trace "+e.TraceNumber); !silent.in(o.Transfer) {
			orders, traces = append(orders, o), append(traces, e.TraceNumber)
		}
	}
	if err = d.onlyOnce(ctx, ids...); err == nil {
		lump.Parts, err = d.pay(ctx, orders)
	}
	for i := 0; err == nil && i < len(orders); i++ {
		if lump.Parts[i].ID = traces[i]; change.in(orders[i].Transfer) {
			err = d.noticeOfChange(ctx, orders[i])
		}
	}
	if err != nil {
		return err
	}
	if -lump.Total().Minor == int64(batch.GetControl().TotalCreditEntryDollarAmount) {
		_, err := d.book(ctx, lump)
		return err
	}
	// A sum that is not the batch's would say nothing of any entry.
	for part := range slices.Chunk(lump.Parts, 1) {
		if _, err := d.book(ctx, entry{Sort: paidACH, Day: lump.Day, Parts: part}); err != nil {
			return err
		}
	}
	return nil
}

func (d desk) returnACH(ctx context.Context, o order, code string) (string, error) {
	if ach.LookupReturnCode(code) == nil {
		code = "R02" // account closed
	}
	back := callback.Data{Reference: o.Reference, Amount: o.Amount, Code: code}
	if err := d.answerEntry(ctx, "return.ach", o, func(_ *ach.BatchHeader, e *ach.EntryDetail, original ach.EntryDetail) {
		e.Category, e.Addenda99 = ach.CategoryReturn, ach.NewAddenda99()
		a := e.Addenda99
		a.ReturnCode, a.OriginalTrace, a.OriginalDFI, a.TraceNumber = code, original.TraceNumber, original.RDFIIdentification, e.TraceNumber
	}); err != nil {
		return "", err
	}
	return d.book(ctx, entry{Sort: returnedACH, Parts: []callback.Data{back}})
}

// noticeOfChange corrects the account number.
func (d desk) noticeOfChange(ctx context.Context, o order) error {
	return d.answerEntry(ctx, "change.ach", o, func(header *ach.BatchHeader, e *ach.EntryDetail, original ach.EntryDetail) {
		header.StandardEntryClassCode, e.Amount, e.Category, e.Addenda98 = ach.COR, 0, ach.CategoryNOC, ach.NewAddenda98()
		a := e.Addenda98
		a.ChangeCode, a.OriginalTrace, a.OriginalDFI, a.TraceNumber = "C01", original.TraceNumber, original.RDFIIdentification, e.TraceNumber
		a.CorrectedData = ach.WriteCorrectionData(a.ChangeCode, &ach.CorrectedData{AccountNumber: "9988776655"})
	})
}

// answerEntry mails what the payee's bank sends back: the entry with the two banks swapped, and an addenda record.
func (d desk) answerEntry(ctx context.Context, name string, o order, complete func(*ach.BatchHeader, *ach.EntryDetail, ach.EntryDetail)) error {
	sequence, err := store.One(ctx, d.tx, store.Value[int], `SELECT COALESCE(MAX(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'bank_mail'`)
	if err != nil {
		return err
	}
	header, e, routing := ach.NewBatchHeader(), ach.NewEntryDetail(), d.Files.Debtor.RoutingNumber
	header.Parse(o.Records[0])
	e.Parse(o.Records[1])
	original := *e
	header.ODFIIdentification, e.AddendaRecordIndicator = original.RDFIIdentification, 1
	e.TransactionCode-- // 22 and 32 come back as 21 and 31
	e.SetRDFI(routing)
	e.SetTraceNumber(header.ODFIIdentification, sequence)
	complete(header, e, original)

	batch, err := ach.NewBatch(header)
	if err != nil {
		return err
	}
	batch.AddEntry(e)
	file := ach.NewFile()
	h := &file.Header
	h.ImmediateDestination, h.ImmediateOrigin, h.ImmediateOriginName = routing, routing, "SANDBOX BANK"
	h.FileCreationDate, h.FileCreationTime, h.FileIDModifier = d.now.Format("060102"), d.now.Format("1504"), string(rune('A'+sequence%26))
	file.AddBatch(batch)
	var content bytes.Buffer
	if err := errors.Join(batch.Create(), file.Create(), ach.NewWriter(&content).Write(file)); err != nil {
		return err
	}
	return d.mail(ctx, name, content.Bytes())
}
