package filerail

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
	"github.com/sluice-gateway/sluice/internal/rails/pain001"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// mostTransfers keeps a file to a few megabytes, and its seal to a short transaction.
const mostTransfers = 5000

// fileFormat is what the outbox must know of a format.
type fileFormat struct {
	write     func(io.Writer, config.Files, rail.File) error
	extension string
	// mostMinor is the largest sum of a file's amounts.
	mostMinor int64
	// filesPerDay is zero for any number.
	filesPerDay int
	// payerInBlock is set if only a block can say on whose behalf it pays.
	payerInBlock bool
}

var fileFormats = map[config.Format]fileFormat{
	config.ISO20022: {write: pain001.Write, extension: ".xml", mostMinor: money.MaxMinor},
	config.NACHA:    {write: nacha.Write, extension: ".ach", mostMinor: nacha.MaxTotal, filesPerDay: nacha.FilesPerDay, payerInBlock: true},
}

// fitting counts how many of the first parcels a file has room for.
func (f fileFormat) fitting(parcels []parcel) int {
	var sum int64
	for i, p := range parcels {
		if sum += p.Amount.Minor; i > 0 && sum > f.mostMinor {
			return i
		}
	}
	return len(parcels)
}

// compare is zero for transfers that share a block.
func (f fileFormat) compare(a, b parcel) int {
	if !f.payerInBlock {
		a.Payer = b.Payer
	}
	return cmp.Or(cmp.Compare(a.ExecutionDate, b.ExecutionDate), cmp.Compare(a.Scheme, b.Scheme),
		cmp.Compare(a.Amount.Currency, b.Amount.Currency), cmp.Compare(a.Purpose, b.Purpose), cmp.Compare(a.Payer, b.Payer))
}

// canWrite tries a transfer in a file of its own.
func (o *Outbox) canWrite(item rail.Item, block int64) error {
	id := string(item.Reference)
	return o.format.write(io.Discard, o.files, rail.File{ID: id, Created: o.now(), Blocks: []rail.Block{{ID: id, Number: block, Items: []rail.Item{item}}}})
}

func (o *Outbox) inOutbox(file string) string {
	return filepath.Join(o.files.Outbox, file+o.format.extension)
}
