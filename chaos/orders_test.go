package chaos

import (
	"encoding/xml"
	"errors"
	"fmt"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// orderFile is what a bank reads in one of Sluice's files.
type orderFile struct {
	id     string
	blocks []orderBlock
}

type orderBlock struct {
	id     string
	orders []order
	// header is a NACHA batch's, which a return repeats.
	header string
}

type order struct {
	rail.Transfer
	// trace and record are a NACHA entry's.
	trace, record string
}

func (f orderFile) transfers() (all []rail.Transfer) {
	for _, block := range f.blocks {
		for _, o := range block.orders {
			all = append(all, o.Transfer)
		}
	}
	return all
}

// ids are all that the file must not share with another.
func (f orderFile) ids() []string {
	all := []string{"file " + f.id}
	for _, block := range f.blocks {
		all = append(all, "block "+block.id)
		for _, o := range block.orders {
			if o.trace != "" {
				all = append(all, "trace number "+o.trace)
			}
		}
	}
	return all
}

// readOrders finds none in a file that is not whole.
func (c *campaign) readOrders(read func([]byte) (orderFile, error), file []byte) orderFile {
	f, err := read(file)
	if err != nil || len(f.transfers()) == 0 {
		c.found(checkFiles, "a bank finds no order in %q: %v", file, err)
		return orderFile{}
	}
	return f
}

func readPain001(file []byte) (orderFile, error) {
	var document struct {
		ID     string `xml:"CstmrCdtTrfInitn>GrpHdr>MsgId"`
		Count  int    `xml:"CstmrCdtTrfInitn>GrpHdr>NbOfTxs"`
		Blocks []struct {
			ID        string `xml:"PmtInfId"`
			Transfers []struct {
				Reference process.Reference `xml:"PmtId>EndToEndId"`
				Amount    struct {
					Currency money.Currency `xml:"Ccy,attr"`
					Value    string         `xml:",chardata"`
				} `xml:"Amt>InstdAmt"`
			} `xml:"CdtTrfTxInf"`
		} `xml:"CstmrCdtTrfInitn>PmtInf"`
	}
	err := xml.Unmarshal(file, &document)
	f := orderFile{id: document.ID}
	for _, b := range document.Blocks {
		block := orderBlock{id: b.ID}
		for _, t := range b.Transfers {
			sum, wrong := t.Amount.Currency.Parse(t.Amount.Value)
			block.orders, err = append(block.orders, order{Transfer: rail.Transfer{Reference: t.Reference, Amount: sum}}), errors.Join(err, wrong)
		}
		f.blocks = append(f.blocks, block)
	}
	if n := len(f.transfers()); err == nil && n != document.Count {
		err = fmt.Errorf("it has %d transfers, and says %d", n, document.Count)
	}
	return f, err
}
