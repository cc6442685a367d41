package sandbox

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// pain001 is what a bank reads of one, with none of the writer's code.
type pain001 struct {
	ID     string      `xml:"CstmrCdtTrfInitn>GrpHdr>MsgId"`
	Count  int         `xml:"CstmrCdtTrfInitn>GrpHdr>NbOfTxs"`
	Sum    string      `xml:"CstmrCdtTrfInitn>GrpHdr>CtrlSum"`
	Blocks []painBlock `xml:"CstmrCdtTrfInitn>PmtInf"`
}

type painBlock struct {
	ID        string         `xml:"PmtInfId"`
	Level     string         `xml:"PmtTpInf>SvcLvl>Cd"`
	Day       string         `xml:"ReqdExctnDt>Dt"`
	IBAN      string         `xml:"DbtrAcct>Id>IBAN"`
	Number    string         `xml:"DbtrAcct>Id>Othr>Id"`
	Transfers []painTransfer `xml:"CdtTrfTxInf"`
}

type painTransfer struct {
	Reference process.Reference `xml:"PmtId>EndToEndId"`
	Amount    struct {
		Currency money.Currency `xml:"Ccy,attr"`
		Value    string         `xml:",chardata"`
	} `xml:"Amt>InstdAmt"`
	Town    string `xml:"Cdtr>PstlAdr>TwnNm"`
	Country string `xml:"Cdtr>PstlAdr>Ctry"`
	IBAN    string `xml:"CdtrAcct>Id>IBAN"`
	Routing string `xml:"CdtrAgt>FinInstnId>ClrSysMmbId>MmbId"`
	Memo    string `xml:"RmtInf>Ustrd"`
}

// statusReport is a pain.002. It names only what is rejected.
type statusReport struct {
	ID, File, Status, Code string
	Created                time.Time
	Rejections             []rejection
}

// rejection is of some transfers of a block, or else of all of it.
type rejection struct {
	Block, Code string
	Transfers   []callback.Data
}

func (d desk) takePain001(ctx context.Context, content []byte) error {
	var file pain001
	if err := xml.Unmarshal(content, &file); err != nil || file.ID == "" {
		return badRequest{fmt.Errorf("a file is refused: %w", cmp.Or(err, errors.New("it is no pain.001")))}
	}
	fresh, err := d.firstSees(ctx, "file "+file.ID)
	if err != nil {
		return err
	}
	status := statusReport{ID: fmt.Sprint("P", d.now.UnixNano()), Created: d.now, File: file.ID, Status: "ACCP", Code: file.fault(fresh, d.Currency)}
	if status.Code != "" {
		status.Status, file.Blocks = "RJCT", nil
	}
	var debits []entry
	for _, block := range file.Blocks {
		debit, refused, err := d.takeBlock(ctx, block)
		if err != nil {
			return err
		}
		if refused.Code != "" || refused.Transfers != nil {
			status.Status, status.Rejections = "PART", append(status.Rejections, refused)
		}
		if len(block.Transfers) > 1 {
			debit.File, debit.Batch = file.ID, block.ID
		}
		if debit.Parts != nil {
			debits = append(debits, debit)
		}
	}
	answer, err := iso20022("pain.002", status)
	err = errors.Join(err, d.mail(ctx, "pain.002.xml", answer))
	for _, debit := range debits {
		if err == nil {
			_, err = d.book(ctx, debit)
		}
	}
	return err
}

// takeBlock pays what it can, in one debit.
func (d desk) takeBlock(ctx context.Context, block painBlock) (debit entry, refused rejection, err error) {
	debit.Sort, refused = paid, rejection{Block: block.ID, Code: block.fault(d.Files.Debtor.Account())}
	if refused.Code != "" {
		return debit, refused, nil
	}
	var ids []string
	for _, t := range block.Transfers {
		ids = append(ids, "transfer "+string(t.Reference))
	}
	fresh, err := d.firstSeesAll(ctx, ids)
	if err != nil {
		return debit, refused, err
	}
	var orders []order
	for i, t := range block.Transfers {
		o := order{Transfer: rail.Transfer{Reference: t.Reference, Amount: t.amount(), Memo: t.Memo}}
		code := t.fault(fresh[i], block.Level)
		if decline.in(o.Transfer) {
			code = cmp.Or(code, codeIn(o.Transfer), accountClosed)
		}
		if code != "" {
			refused.Transfers = append(refused.Transfers, callback.Data{Reference: t.Reference, Code: code})
		} else if !silent.in(o.Transfer) {
			orders = append(orders, o)
		}
	}
	debit.Parts, err = d.pay(ctx, orders)
	return debit, refused, err
}

// amount is zero if it is malformed.
func (t painTransfer) amount() money.Amount {
	amount, _ := t.Amount.Currency.Parse(strings.TrimSpace(t.Amount.Value))
	return amount
}
