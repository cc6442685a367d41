package nacha

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/moov-io/ach"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

const (
	dayLayout = "060102"
	// The widths of fields. The library would cut a longer text without a word.
	companyNameWidth, nameWidth, accountWidth, addendumWidth = 16, 22, 17, 80
)

// Write makes an ACH file of credits, with a batch for each block. It writes nothing of a file that it refuses.
func Write(w io.Writer, c config.Files, f rail.File) error {
	if f.OfDay >= FilesPerDay {
		return ErrDayFull
	}
	file := ach.NewFile()
	file.Header.ImmediateDestination = c.Debtor.RoutingNumber
	file.Header.ImmediateOrigin = c.Debtor.ID
	file.Header.ImmediateOriginName = shortened(c.Debtor.Name, config.MaxNACHAName)
	file.Header.FileCreationDate, file.Header.FileCreationTime = f.Created.Format(dayLayout), f.Created.Format("1504")
	file.Header.FileIDModifier = modifiers[f.OfDay : f.OfDay+1]
	// Without the first, the library drops a character of an origin that has ten.
	file.SetValidation(&ach.ValidateOpts{BypassOriginValidation: true, PreserveBatchNumbers: true})
	total := 0
	for _, block := range f.Blocks {
		batch, err := batchOf(c.Debtor, block)
		if err != nil {
			return err
		}
		file.AddBatch(batch)
		total += batch.GetControl().TotalCreditEntryDollarAmount
	}
	if total > MaxTotal {
		return fmt.Errorf("an ACH file's entries may add up to %s at most", dollars(MaxTotal))
	}
	if err := file.Create(); err != nil {
		return err
	}
	return ach.NewWriter(w).Write(file)
}

func batchOf(debtor config.Debtor, block rail.Block) (ach.Batcher, error) {
	if block.Number > MaxTrace {
		return nil, ErrNoTraces
	}
	first := block.Items[0]
	day, err := time.Parse(time.DateOnly, first.ExecutionDate)
	if err != nil {
		return nil, fmt.Errorf("%s has no execution date: %w", first.Reference, err)
	}
	header := ach.NewBatchHeader()
	header.ServiceClassCode, header.BatchNumber = ach.CreditsOnly, int(block.Number)
	header.CompanyName, header.CompanyIdentification = companyName(debtor, block.Items), debtor.ID
	header.StandardEntryClassCode, header.CompanyEntryDescription = scheme.ACHClass(first.Purpose)
	header.EffectiveEntryDate, header.ODFIIdentification = day.Format(dayLayout), fmt.Sprintf("%.8s", debtor.RoutingNumber)
	batch, err := ach.NewBatch(header)
	if err != nil {
		return nil, err
	}
	for _, item := range block.Items {
		entry, err := entryOf(debtor, item)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", item.Reference, err)
		}
		batch.AddEntry(entry)
	}
	return batch, batch.Create()
}

// companyName is what the payees' statements show: the customer who pays them all, or else the platform.
func companyName(debtor config.Debtor, items []rail.Item) string {
	payer := shortened(items[0].Payer, companyNameWidth)
	// A name of zeros alone counts as none.
	if strings.Trim(payer, "0 ") == "" || slices.ContainsFunc(items, func(i rail.Item) bool { return i.Payer != items[0].Payer }) {
		payer = ""
	}
	return cmp.Or(payer, shortened(debtor.Name, companyNameWidth))
}

// shortened is for the sender's names, which alone are cut to fit.
func shortened(name string, width int) string {
	return strings.TrimSpace(fmt.Sprintf("%.*s", width, scheme.ASCII.Spell(name)))
}

func entryOf(debtor config.Debtor, item rail.Item) (*ach.EntryDetail, error) {
	to := item.Beneficiary
	name, remittance := scheme.ASCII.Spell(to.Name), scheme.ASCII.Spell(item.CreditorReference+" "+item.Memo)
	switch {
	case item.Trace > MaxTrace:
		return nil, ErrNoTraces
	case item.Amount.Currency != usd || to.RoutingNumber == "":
		return nil, fmt.Errorf("ACH carries only %s, to a routing number", usd)
	case len(name) > nameWidth:
		return nil, fmt.Errorf("the name has %d characters, and ACH carries %d", len(name), nameWidth)
	case len(to.AccountNumber) > accountWidth:
		return nil, fmt.Errorf("the account number has %d characters, and ACH carries %d", len(to.AccountNumber), accountWidth)
	case len(remittance) > addendumWidth:
		return nil, fmt.Errorf("the creditor's reference and the memo have %d characters, and ACH carries %d", len(remittance), addendumWidth)
	}
	entry := ach.NewEntryDetail().SetRDFI(to.RoutingNumber)
	entry.TransactionCode = ach.CheckingCredit
	if to.Savings {
		entry.TransactionCode = ach.SavingsCredit
	}
	entry.DFIAccountNumber, entry.Amount, entry.IndividualName = to.AccountNumber, int(item.Amount.Minor), name
	entry.IdentificationNumber, entry.TraceNumber = Identification(item.Reference), TraceNumber(debtor.RoutingNumber, item.Trace)
	if remittance != "" {
		addendum := ach.NewAddenda05()
		addendum.PaymentRelatedInformation = remittance
		entry.AddAddenda05(addendum)
		entry.AddendaRecordIndicator = 1
	}
	return entry, nil
}
