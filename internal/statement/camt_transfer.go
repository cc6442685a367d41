package statement

import (
	"cmp"
	"slices"
)

// camtTransfer is a TxDtls as it is written.
type camtTransfer struct {
	amount, transacted, instructed         camtAmount
	direction, code                        string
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
			if remittanceBytes += len(text) + 1; remittanceBytes > maxPieceBytes {
				return faultAt(r.line(), "%v", errLongPiece)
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
	case "AmtDtls/TxAmt/Amt":
		return r.amount(&t.transacted)
	case "AmtDtls/InstdAmt/Amt":
		return r.amount(&t.instructed)
	case "CdtDbtInd":
		return r.text(&t.direction)
	case "BkTxCd/Domn/Fmly/SubFmlyCd":
		return r.text(&t.code)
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
	return nil
}

func (t camtTransfer) detail(direction string, reversal bool) Detail {
	d := Detail{
		Reference:     cmp.Or(reference(t.endToEnd), reference(t.creditorReference)),
		BankReference: reference(t.id),
		Counterparty:  t.debtor,
		Text:          cmp.Or(t.remittance, oneLine(t.remark)),
		Reversal:      reversal || t.returned || slices.Contains(returnCodes, t.code),
	}
	// The parties of a return keep the roles that they had in the original transfer.
	if (direction == "DBIT") != d.Reversal {
		d.Counterparty = t.creditor
	}
	return d
}

func (t camtTransfer) part(entryDirection string, reversal bool) (part Part, err error) {
	amount := cmp.Or(t.amount, t.transacted, t.instructed)
	amount.direction = cmp.Or(t.direction, entryDirection)
	part.Detail = t.detail(amount.direction, reversal)
	if amount.value != "" {
		part.Amount, err = amount.parse()
	}
	return part, err
}
