package sheet

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

const (
	maxUnpackedBytes = 2 << 30
	// maxTitleRows is how far down a sheet its headings are looked for.
	maxTitleRows = 100
)

// workbook is an xlsx file. Its cells are read from the XML, since excelize's row iterator tells neither a cell's type
// nor its format, on which an account number's zeros depend, and takes a sheet that is cut short for a whole one.
type workbook struct {
	ctx   context.Context
	parts map[string]*zip.File

	sheets  []worksheet
	formats []*numberFormat
	strings sharedStrings
	// uncalculated is set by programs that save 0 for each formula, and leave the work to whoever opens the file.
	uncalculated bool
}

type worksheet struct {
	name, part string
	hidden     bool
}

func readWorkbook(ctx context.Context, file source, read func(grid) error) error {
	// A zip's directory is at its end, and the source cannot seek.
	spool, err := bounded.ScratchFile()
	if err != nil {
		return err
	}
	defer spool.Close()
	var size int64
	if err := file(func(content io.Reader) (err error) { size, err = io.Copy(spool, content); return err }); err != nil {
		return err
	}
	files, err := bounded.Zip(spool, size, maxUnpackedBytes)
	if err != nil {
		return faultf("the workbook cannot be unpacked: %v", err)
	}
	w := &workbook{ctx: ctx, parts: map[string]*zip.File{}}
	for _, f := range files {
		w.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	if w.strings.file, err = bounded.ScratchFile(); err != nil {
		return err
	}
	defer w.strings.file.Close()
	if err := w.open(); err != nil {
		return err
	}
	g, err := w.payroll()
	if err != nil {
		return err
	}
	return read(g)
}

// payroll finds the one sheet that has a table of payments.
func (w *workbook) payroll() (grid, error) {
	var found grid
	var names, nearest []string
	bestScore, hidden := -1, false
	for _, s := range w.sheets {
		g := grid{lines: func(visit func(*line) error) error { return w.lines(s, visit) }}
		err := g.lines(func(l *line) error {
			score, complete := judgeHeadings(l.texts())
			if score > bestScore {
				bestScore, nearest = score, l.texts()
			}
			if complete {
				g.headings, g.number = l.texts(), l.number
				found, names, hidden = g, append(names, table.Quote(s.name)), s.hidden
			}
			if g.titles = append(g.titles, l.texts()); complete || len(g.titles) > maxTitleRows {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return found, err
		}
	}
	switch {
	case names == nil:
		return found, faultf("in the sheets %.300s, %v", w.sheetNames(), noHeadings(nearest))
	case len(names) > 1:
		return found, faultf("the sheets %.300s each have a table of payments, hidden or not: keep only the one to pay", strings.Join(names, " and "))
	case hidden:
		return found, faultf("the only table of payments is on the hidden sheet %s: show it if it is to be paid", names[0])
	}
	return found, nil
}

func (w *workbook) sheetNames() string {
	names := make([]string, len(w.sheets))
	for i, s := range w.sheets {
		names[i] = table.Quote(s.name)
	}
	return strings.Join(names, ", ")
}
