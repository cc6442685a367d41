package filerail

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
	"github.com/sluice-gateway/sluice/internal/rails/pain001"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// mostTransfers keeps a file to a few megabytes, and its seal to a short transaction.
const mostTransfers = 5000

// mostEntries lets the largest batch go in 29 of a day's ACH files. Each is a hard link, of which ext4 gives a file 65,000.
const mostEntries = 35_000

// fileFormat is what the outbox must know of a format.
type fileFormat struct {
	write     func(io.Writer, config.Files, rail.File) error
	extension string
	// refuses is set if write may refuse a transfer.
	refuses bool
	// most is how many transfers fill a file.
	most int
	// lull is how long a file waits for more of a batch.
	lull time.Duration
	// mostMinor is the largest sum of a file's amounts.
	mostMinor int64
	// filesPerDay is zero for any number.
	filesPerDay int
	// payerInBlock is set if only a block can say on whose behalf it pays.
	payerInBlock bool
}

var fileFormats = map[config.Format]fileFormat{
	config.ISO20022: {write: pain001.Write, extension: ".xml", most: mostTransfers, lull: time.Second, mostMinor: money.MaxMinor},
	config.NACHA: {
		write: nacha.Write, extension: ".ach", refuses: true, most: mostEntries, lull: 5 * time.Second,
		mostMinor: nacha.MaxTotal, filesPerDay: nacha.FilesPerDay, payerInBlock: true,
	},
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

// onTrial sorts and numbers some parcels as a first file would.
func (o *Outbox) onTrial(parcels []parcel) []parcel {
	slices.SortStableFunc(parcels, o.format.compare)
	for i := range parcels {
		parcels[i].Trace, parcels[i].blockNumber = int64(i)+1, 1
	}
	return parcels
}

// unwritable says which of some parcels, in a file's order, the writer refuses. It halves what fails until one is left.
func (o *Outbox) unwritable(parcels []parcel) map[process.Reference]error {
	refusals := map[process.Reference]error{}
	var try func([]parcel)
	try = func(some []parcel) {
		if o.format.compare(some[0], some[len(some)-1]) == 0 {
			err := o.format.write(io.Discard, o.files, o.content(sealedFile{id: string(some[0].Reference), created: o.now()}, some))
			if err == nil {
				return
			} else if len(some) == 1 {
				refusals[some[0].Reference] = err
				return
			}
		}
		try(some[:len(some)/2])
		try(some[len(some)/2:])
	}
	if o.format.refuses {
		try(parcels)
	}
	return refusals
}

func (o *Outbox) inOutbox(file string) string {
	return filepath.Join(o.files.Outbox, file+o.format.extension)
}
