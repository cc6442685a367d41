package statement

import (
	"cmp"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// camtTransfer is a TxDtls as it is written.
type camtTransfer struct {
	returnCode string
	camtCosts
	amount                                 camtAmount
	direction, instruction, message        string
	endToEnd, creditorReference, id, batch string
	remittance, remark                     string
	mentions                               camtMentions
	returned                               bool
}

func (r camtReader) transfer() (t camtTransfer, err error) {
	var remittance []string
	err = r.within(func(path []byte) error {
		if string(path) == "RmtInf/Ustrd" || string(path) == "RmtInf/Strd/AddtlRmtInf" {
			text, err := r.remittanceLine(&t.mentions)
			remittance = append(remittance, text)
			return err
		}
		if isParty(path) {
			return r.party(&t.mentions)
		}
		return r.transferElement(&t, path)
	})
	t.remittance = table.OneLine(remittance...)
	return t, err
}

func (r camtReader) transferElement(t *camtTransfer, path []byte) (err error) {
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
	case "RmtInf/Strd/CdtrRefInf/Ref":
		t.creditorReference, err = r.remittanceLine(&t.mentions)
		return err
	case "RmtInf/Strd/RfrdDocInf/Nb", "RtrInf/AddtlInf":
		t.returned = t.returned || r.name() == "AddtlInf"
		_, err = r.remittanceLine(&t.mentions)
		return err
	case "AddtlTxInf":
		return r.text(&t.remark)
	case "RtrInf/Rsn/Cd":
		return r.text(&t.returnCode)
	case "RtrInf/Rsn", "RtrInf/OrgnlBkTxCd", "RtrInf/Orgtr":
		t.returned = true
	}
	return r.cost(&t.camtCosts, path)
}

func (t camtTransfer) detail(e camtEntry, direction string) Detail {
	d := Detail{
		Reference:     cmp.Or(reference(t.endToEnd), reference(t.creditorReference)),
		BankReference: reference(t.id), TransferReference: reference(t.id),
		Text:       cmp.Or(t.remittance, table.OneLine(t.remark)),
		Reversal:   e.isReversal() || t.returned || slices.Contains(returnCodes, t.code),
		ReturnCode: t.returnCode,
		Interest:   interestCode.MatchString(cmp.Or(t.code, t.ownCode, e.code, e.ownCode)),
		Order:      orderIn(t.endToEnd, t.instruction, t.batch, t.message),
		Fee:        t.isFee() || t.code == "" && e.isFee(),
	}
	if d.Reference == "" || len(e.transfers) == 1 {
		d.Order = cmp.Or(d.Order, orderIn(e.batch, e.message))
	}
	// The parties of a return keep the roles that they had in the original transfer.
	other := "debtor"
	if (direction == "DBIT") != d.Reversal {
		other = "creditor"
	}
	if d.Counterparty = t.mentions.name(other); direction == "CRDT" {
		d.Credit = t.mentions.credit(other, table.OneLine(t.remark), table.OneLine(e.remark))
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
