package statement

import (
	"cmp"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

// camtTransfer is a TxDtls as it is written.
type camtTransfer struct {
	camtCosts
	amount                                 camtAmount
	direction, instruction, message        string
	endToEnd, creditorReference, id, batch string
	debtor, creditor, remittance, remark   string
	returned                               bool
}

func (r camtReader) transfer() (t camtTransfer, err error) {
	var remittance []string
	remittanceBytes := 0
	err = r.within(func(path []byte) error {
		switch string(path) {
		case "RmtInf/Ustrd", "RmtInf/Strd/AddtlRmtInf":
			var text string
			err := r.text(&text)
			remittance = append(remittance, text)
			if remittanceBytes += len(text) + 1; remittanceBytes > bounded.PieceBytes {
				return faultAt(r.line(), "%v", bounded.ErrLongPiece)
			}
			return err
		}
		return r.transferElement(&t, path)
	})
	t.remittance = oneLine(remittance...)
	return t, err
}

func (r camtReader) transferElement(t *camtTransfer, path []byte) error {
	switch string(path) {
	case "Refs/EndToEndId":
		return r.text(&t.endToEnd)
	case "Refs/AcctSvcrRef":
		return r.text(&t.id)
	case "Refs/PmtInfId":
		return r.text(&t.batch)
	case "Amt":
		return r.amount(&t.amount)
	case "Refs/InstrId":
		return r.text(&t.instruction)
	case "Refs/MsgId":
		return r.text(&t.message)
	case "CdtDbtInd":
		return r.text(&t.direction)
	case "RltdPties/Dbtr/Nm", "RltdPties/Dbtr/Pty/Nm", "RltdPties/Dbtr/Agt/FinInstnId/Nm":
		return r.text(&t.debtor)
	case "RltdPties/Cdtr/Nm", "RltdPties/Cdtr/Pty/Nm", "RltdPties/Cdtr/Agt/FinInstnId/Nm":
		return r.text(&t.creditor)
	case "RmtInf/Strd/CdtrRefInf/Ref":
		return r.text(&t.creditorReference)
	case "AddtlTxInf":
		return r.text(&t.remark)
	case "RtrInf/Rsn", "RtrInf/AddtlInf", "RtrInf/OrgnlBkTxCd", "RtrInf/Orgtr":
		t.returned = true
	}
	return r.cost(&t.camtCosts, path)
}

func (t camtTransfer) detail(e camtEntry, direction string) Detail {
	d := Detail{
		Reference:     cmp.Or(reference(t.endToEnd), reference(t.creditorReference)),
		BankReference: reference(t.id), TransferReference: reference(t.id),
		Counterparty: t.debtor,
		Text:         cmp.Or(t.remittance, oneLine(t.remark)),
		Reversal:     e.isReversal() || t.returned || slices.Contains(returnCodes, t.code),
		Order:        orderIn(t.endToEnd, t.instruction, t.batch, t.message),
		Fee:          t.isFee() || t.code == "" && e.isFee(),
	}
	if d.Reference == "" || len(e.transfers) == 1 {
		d.Order = cmp.Or(d.Order, orderIn(e.batch, e.message))
	}
	// The parties of a return keep the roles that they had in the original transfer.
	if (direction == "DBIT") != d.Reversal {
		d.Counterparty = t.creditor
	}
	return d
}

// costs are those of an entry's only transfer.
func (t camtTransfer) costs(e camtEntry) camtCosts {
	t.transacted = cmp.Or(t.transacted, t.amount)
	return t.or(e.camtCosts)
}

func (t camtTransfer) part(e camtEntry) (part Part, err error) {
	amount := cmp.Or(t.amount, t.transacted, t.instructed)
	amount.direction = cmp.Or(t.direction, e.amount.direction)
	part.Detail = t.detail(e, amount.direction)
	if amount.value != "" {
		part.Amount, err = amount.parse()
	}
	// Any other amount is the transfer's alone.
	if t.amount.value != "" && cmp.Or(t.instructed, t.transacted).minor(part.Amount.Currency) != -part.Amount.Minor {
		part.Charges = t.within(part.Amount)
	}
	return part, err
}
