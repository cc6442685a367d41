package screening

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

const maxIDBytes = 100

// xmlFormat is the shape of a list that is published as XML.
type xmlFormat struct {
	source Source
	// prefix keeps its ids apart from those of other lists.
	prefix string
	// records are the elements that each hold an entry.
	records []string
	// date is an attribute of the root, or an element outside the records.
	date string
	read func(*element) record
}

// xmlFormats are by the name of the root.
var xmlFormats = map[string]xmlFormat{
	"CONSOLIDATED_LIST": {UN, "un:", []string{"INDIVIDUAL", "ENTITY"}, "dateGenerated", unRecord},
	"export":            {EU, "eu:", []string{"sanctionEntity"}, "generationDate", euRecord},
	"Designations":      {UK, "uk:", []string{"Designation"}, "DateGenerated", ukRecord},
}

const euNamespace = "http://eu.europa.ec/fpi/fsd/export"

func xmlFormatOf(head io.Reader) (xmlFormat, bool) {
	tokens := bounded.NewXML(&bounded.Pieces{Text: head})
	for {
		token, err := tokens.Token()
		if err != nil {
			return xmlFormat{}, false
		}
		if root, is := token.(xml.StartElement); is {
			format, known := xmlFormats[root.Name.Local]
			// Many programs call their root "export".
			return format, known && (format.source != EU || slices.ContainsFunc(root.Attr, func(a xml.Attr) bool { return a.Value == euNamespace }))
		}
	}
}

// readXML holds one record at a time.
func (f *listFile) readXML(format xmlFormat, text io.Reader) error {
	f.role, f.source = holdsEntries, format.source
	tokens := bounded.NewXML(&bounded.Pieces{Text: text}, format.records...)
	tokens.Held = true
	for {
		token, err := tokens.Token()
		if start, is := token.(xml.StartElement); is {
			err = f.take(format, tokens, start)
		}
		switch {
		case errors.Is(err, io.EOF) && len(f.records) == 0:
			return fmt.Errorf("empty: it has no <%s>", format.records[0])
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("truncated or damaged at line %d: %w", tokens.Line(), err)
		}
	}
}

func (f *listFile) take(format xmlFormat, tokens *bounded.XML, start xml.StartElement) error {
	if tokens.Depth() == 1 {
		f.setDate(elementOf(start).value(format.date))
	}
	if start.Name.Local != format.date && !slices.Contains(format.records, start.Name.Local) {
		return nil
	}
	e := elementOf(start)
	if err := e.fill(tokens, new(int)); err != nil {
		return err
	}
	if e.name == format.date {
		f.setDate(e.text)
		return nil
	}
	r := format.read(e)
	if r.id == "" || len(r.id) > maxIDBytes {
		return fmt.Errorf("<%s> has no id of 1 to %d bytes", e.name, maxIDBytes)
	}
	r.id, r.said = format.prefix+r.id, e.fingerprint()
	return f.add(r)
}

// setDate takes the day as the publisher wrote it, whatever time follows.
func (f *listFile) setDate(text string) {
	for _, form := range []string{time.DateOnly, "02/01/2006"} {
		if date, err := time.Parse(form, fmt.Sprintf("%.10s", text)); err == nil {
			f.date, f.dated = date, true
		}
	}
}
