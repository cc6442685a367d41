// Package pain001 writes ISO 20022's credit transfer initiation, in versions 03 and 09.
package pain001

import (
	"encoding/xml"
	"errors"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// Write writes a file, one transfer at a time. The same file always gives the same bytes.
func Write(w io.Writer, c config.Files, f rail.File) error {
	if len(f.Blocks) == 0 || slices.ContainsFunc(f.Blocks, func(b rail.Block) bool { return len(b.Items) == 0 }) {
		return errors.New("a pain.001 needs a block, and a transfer in each block")
	}
	c = c.WithDefaults()
	out := newStream(w)
	out.open("Document", xml.Attr{Name: xml.Name{Local: "xmlns"}, Value: "urn:iso:std:iso:20022:tech:xsd:" + string(c.Version)})
	out.open("CstmrCdtTrfInitn")
	out.put(header(c, f))
	for _, block := range f.Blocks {
		s := styleOf(c, block.Items[0].Transfer)
		out.open("PmtInf")
		out.put(s.block(block)...)
		for _, item := range block.Items {
			out.put(s.transaction(item.Transfer))
		}
		out.close("PmtInf")
	}
	out.close("CstmrCdtTrfInitn")
	out.close("Document")
	return out.finish()
}

func header(c config.Files, f rail.File) *element {
	// The name must suit each block, so the strictest one spells it.
	strictest := max(0, slices.IndexFunc(f.Blocks, func(b rail.Block) bool { return profiles[b.Items[0].Scheme].maxName == scheme.MaxSEPAName }))
	s := styleOf(c, f.Blocks[strictest].Items[0].Transfer)
	count, sum := totals(f.Blocks...)
	return branch("GrpHdr", leaf("MsgId", f.ID), leaf("CreDtTm", f.Created.UTC().Format(time.RFC3339)), count, sum,
		branch("InitgPty", leaf("Nm", s.name(c.Debtor.Name)), organisation(c.Debtor.ID)))
}

// maxDigits is the length of the schemas' DecimalNumber.
const maxDigits = 18

// totals adds the amounts whatever their currencies, as a control sum does. One too long for its field is left out.
func totals(blocks ...rail.Block) (count, sum *element) {
	var n, decimals int
	var total, amount big.Rat
	for _, block := range blocks {
		for _, item := range block.Items {
			amount.SetString(item.Amount.Value())
			total.Add(&total, &amount)
			n, decimals = n+1, max(decimals, item.Amount.Currency.Decimals())
		}
	}
	if written := total.FloatString(decimals); len(strings.Replace(written, ".", "", 1)) <= maxDigits {
		sum = leaf("CtrlSum", written)
	}
	return leaf("NbOfTxs", strconv.Itoa(n)), sum
}

// block is what stands before a block's transfers.
func (s style) block(b rail.Block) []*element {
	first, from := b.Items[0], s.Debtor
	day := branch("ReqdExctnDt", leaf("Dt", first.ExecutionDate))
	if s.Version == config.Pain001V03 {
		day = leaf("ReqdExctnDt", first.ExecutionDate)
	}
	var companyID *element
	if first.Scheme == scheme.ACH {
		companyID = organisation(from.ID)
	}
	count, sum := totals(b)
	return []*element{
		leaf("PmtInfId", b.ID), leaf("PmtMtd", "TRF"),
		// A batch booking may lose the EndToEndId on its way to the statement.
		leaf("BtchBookg", "false"),
		count, sum,
		branch("PmtTpInf",
			branch("SvcLvl", leaf("Cd", s.serviceLevel)), branch("LclInstrm", leaf("Cd", s.instrument)), branch("CtgyPurp", leaf("Cd", s.category))),
		day,
		branch("Dbtr", leaf("Nm", s.name(from.Name)), s.address(from.Address), companyID),
		branch("DbtrAcct", account(from.IBAN, from.AccountNumber)),
		branch("DbtrAgt", s.debtorBank()),
		leaf("ChrgBr", s.charges),
	}
}

func (s style) transaction(t rail.Transfer) *element {
	amount, to := leaf("InstdAmt", t.Amount.Value()), t.Beneficiary
	amount.Currency = string(t.Amount.Currency)
	return branch("CdtTrfTxInf",
		branch("PmtId", leaf("InstrId", string(t.Reference)), leaf("EndToEndId", string(t.Reference))),
		branch("Amt", amount),
		branch("UltmtDbtr", leaf("Nm", s.payer(t.Payer))),
		branch("CdtrAgt", s.bank(to.BIC, to.Account())),
		branch("Cdtr", leaf("Nm", s.name(to.Name)), s.address(to.Address)),
		branch("CdtrAcct", account(to.IBAN, to.AccountNumber), accountType(t)),
		branch("Purp", leaf("Cd", t.Purpose)),
		s.remittance(t),
	)
}

func (s style) remittance(t rail.Transfer) *element {
	if t.CreditorReference == "" || t.Scheme == scheme.ACH {
		// An ACH entry has one line of text for both.
		return branch("RmtInf", leaf("Ustrd", s.text(t.CreditorReference+" "+t.Memo, maxText)))
	}
	return branch("RmtInf", leaf("Ustrd", s.text(t.Memo, maxText)), branch("Strd", branch("CdtrRefInf",
		branch("Tp", branch("CdOrPrtry", leaf("Cd", "SCOR")), leaf("Issr", "ISO")), leaf("Ref", t.CreditorReference))))
}
