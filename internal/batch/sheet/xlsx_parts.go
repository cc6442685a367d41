package sheet

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

const (
	// maxListBytes bounds the parts that are held in memory: the lists of sheets and of styles.
	maxListBytes = 32 << 20
	maxSheets    = 200
)

// builtInFormats are those that a workbook names by number alone, as far as it matters what they show.
var builtInFormats = map[string]string{
	"9": "0%", "10": "0%", "14": "d", "15": "d", "16": "d", "17": "d", "18": "h", "19": "h", "20": "h", "21": "h", "22": "d",
	"45": "h", "46": "h", "47": "h",
}

// scan goes through a part's XML. Errors of visit, of the context and of the disk are passed on. The others are Faults.
func (w *workbook) scan(part string, visit func(xml.Token) error) error {
	damaged := func(err error) error {
		if _, ours := errors.AsType[*fs.PathError](err); ours || w.ctx.Err() != nil {
			return cmp.Or(w.ctx.Err(), err)
		}
		return faultf("the workbook is damaged, in %.100q: %v", part, err)
	}
	f := w.parts[strings.ToLower(part)]
	if f == nil {
		return damaged(fs.ErrNotExist)
	}
	content, err := f.Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	for in := bounded.NewXML(&bounded.Pieces{Text: bounded.Decoded(interruptible{w.ctx, content}, encoding.Nop)}, "row", "si", "xf", "hyperlink", "mergeCell"); ; {
		token, err := in.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		if err := visit(token); err != nil {
			return err
		}
	}
}

// list gives the elements of a small part.
func (w *workbook) list(part string, visit func(xml.StartElement)) error {
	if f := w.parts[strings.ToLower(part)]; f != nil && f.UncompressedSize64 > maxListBytes {
		return faultf("%.100q in the workbook: %v", part, bounded.TooLarge(maxListBytes))
	}
	return w.scan(part, func(token xml.Token) error {
		if e, ok := token.(xml.StartElement); ok {
			visit(e)
		}
		return nil
	})
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func isSet(e xml.StartElement, name string) bool {
	value := attribute(e, name)
	return value == "1" || value == "true"
}

// related gives the parts that one refers to, by their ids and by their types. The package itself is the part "".
func (w *workbook) related(from string) (byID, byType map[string]string, err error) {
	folder, name := path.Split(from)
	byID, byType = map[string]string{}, map[string]string{}
	if list := folder + "_rels/" + name + ".rels"; from != "" || w.parts[list] != nil {
		err = w.list(list, func(e xml.StartElement) {
			part, absolute := strings.CutPrefix(attribute(e, "Target"), "/")
			if !absolute {
				part = path.Join(folder, part)
			}
			byID[attribute(e, "Id")], byType[path.Base(attribute(e, "Type"))] = part, part
		})
	}
	return byID, byType, err
}

// open reads all that a sheet's cells refer to.
func (w *workbook) open() error {
	_, documents, err := w.related("")
	main := strings.ToLower(cmp.Or(documents["officeDocument"], "xl/workbook.xml"))
	switch {
	case err != nil:
		return err
	case w.parts[main] != nil && path.Dir(main) == "xl" && path.Ext(main) == ".xml":
	case w.parts["mimetype"] != nil:
		return faultf("the file is an OpenDocument file, such as .ods: %s", saveAs)
	case w.parts["index/document.iwa"] != nil, w.parts["index.zip"] != nil:
		return faultf("the file is an Apple Numbers file: export it to Excel or CSV")
	case w.parts["xl/workbook.bin"] != nil:
		return faultf("the file is a binary .xlsb workbook: %s", saveAs)
	default:
		return faultf("the file is a zip or a document, and no workbook: upload the .xlsx or CSV file itself")
	}
	sheetParts, otherParts, err := w.related(main)
	if err != nil {
		return err
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	err = w.list(main, func(e xml.StartElement) {
		switch name := e.Name.Local; {
		case name == "sheet" && attribute(e, "id") != "": // An old macro module has no part.
			w.sheets = append(w.sheets, worksheet{attribute(e, "name"), sheetParts[attribute(e, "id")], cmp.Or(attribute(e, "state"), "visible") != "visible"})
		case name == "workbookPr" && isSet(e, "date1904"):
			epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
		case name == "calcPr":
			w.uncalculated = isSet(e, "fullCalcOnLoad")
		}
	})
	if err != nil {
		return err
	} else if len(w.sheets) > maxSheets {
		return faultf("the workbook has more than %d sheets", maxSheets)
	}
	if err := w.readFormats(otherParts["styles"], epoch); err != nil {
		return err
	}
	return w.readStrings(otherParts["sharedStrings"])
}

func (w *workbook) readFormats(part string, epoch time.Time) error {
	if part == "" {
		return nil
	}
	byID, ofCells := map[string]*numberFormat{}, false
	return w.list(part, func(e xml.StartElement) {
		switch id := attribute(e, "numFmtId"); e.Name.Local {
		case "numFmt":
			byID[id] = parseFormat(attribute(e, "formatCode"), epoch)
		case "cellXfs", "cellStyleXfs":
			ofCells = e.Name.Local == "cellXfs"
		case "xf":
			if byID[id] == nil {
				byID[id] = parseFormat(builtInFormats[id], epoch)
			}
			if ofCells {
				w.formats = append(w.formats, byID[id])
			}
		}
	})
}
