package sheet

import (
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

// maxColumns is a worksheet's own limit, column XFD.
const maxColumns = 16384

var generalFormat = &numberFormat{}

// sheetScan makes lines of a worksheet's XML.
type sheetScan struct {
	*workbook
	visit func(*line) error
	line  line
	// lineBytes is the text in the line so far.
	lineBytes int

	// The rest is of the cell that is open.
	text           richText
	column         int
	kind, style    string
	formula, saved bool
}

func (w *workbook) lines(s worksheet, visit func(*line) error) error {
	return w.scan(s.part, (&sheetScan{workbook: w, visit: visit}).see)
}

func (s *sheetScan) see(token xml.Token) error {
	switch e := token.(type) {
	case xml.StartElement:
		switch e.Name.Local {
		case "row":
			return s.beginRow(e)
		case "c":
			return s.beginCell(e)
		case "f":
			s.formula = true
		case "v", "is":
			s.saved = true
		}
	case xml.EndElement:
		switch e.Name.Local {
		case "row":
			return s.visit(&s.line)
		case "c":
			return s.endCell()
		}
	}
	return s.text.see(token)
}

func (s *sheetScan) beginRow(e xml.StartElement) error {
	number := s.line.number + 1
	if given := attribute(e, "r"); given != "" {
		number, _ = strconv.Atoi(given)
	}
	if number <= s.line.number || number > MaxRows+maxOtherRows {
		return faultf("the workbook is damaged: the rows after row %d are out of order", s.line.number)
	}
	s.line, s.lineBytes, s.column = line{number: number, cells: s.line.cells[:0], hidden: isSet(e, "hidden") || attribute(e, "ht") == "0"}, 0, 0
	return nil
}

func (s *sheetScan) beginCell(e xml.StartElement) error {
	column := 0
	for _, letter := range strings.TrimRight(attribute(e, "r"), "0123456789") {
		column = min(column*26+int(letter&^' '-'A')+1, maxColumns+1)
	}
	if column == 0 {
		column = s.column + 1
	}
	if column <= s.column || column > maxColumns {
		return faultf("the workbook is damaged: the cells of row %d are out of order", s.line.number)
	}
	s.column, s.kind, s.style, s.formula, s.saved = column, attribute(e, "t"), attribute(e, "s"), false, false
	s.text.text = s.text.text[:0]
	return nil
}

func (s *sheetScan) endCell() (err error) {
	c := cell{text: s.text.take()}
	switch {
	case s.formula && (!s.saved || c.text == "" && s.kind != "str" || c.text == "0" && s.uncalculated):
		c = cell{text: "#FORMULA", flaw: flawUncalculated}
	case c.text == "":
		return nil
	case s.kind == "s":
		c.text, err = s.strings.get(c.text)
	case s.kind == "e":
		c.flaw = "the cell shows the error " + strconv.Quote(c.text)
	case s.kind == "d":
		c.text, _, _ = strings.Cut(c.text, "T")
	case s.kind == "b":
		c.text = strconv.FormatBool(c.text != "0")
	case s.kind == "" || s.kind == "n":
		c.format = generalFormat
		if style, _ := strconv.Atoi(s.style); style >= 0 && style < len(s.formats) {
			c.format = s.formats[style]
		}
	}
	if s.lineBytes += len(c.text); s.lineBytes > bounded.PieceBytes {
		return faultf("row %d: %v", s.line.number, bounded.ErrLongPiece)
	}
	for len(s.line.cells) < s.column-1 {
		s.line.cells = append(s.line.cells, cell{})
	}
	c.text = strings.TrimSpace(c.text)
	s.line.cells = append(s.line.cells, c)
	return err
}
