package sheet

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

const (
	maxStrings = 10 * MaxRows
	pageBytes  = 4 << 10
	heldPages  = 1024
)

// escapedChar is how a workbook writes what XML cannot, as in _x000D_.
var escapedChar = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// richText gathers the text of a string or a cell, without the phonetic hints of Japanese.
type richText struct {
	text             []byte
	inside, phonetic bool
}

func (t *richText) see(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		t.phonetic = t.phonetic || token.Name.Local == "rPh"
		t.inside = !t.phonetic && (token.Name.Local == "t" || token.Name.Local == "v")
	case xml.EndElement:
		t.inside, t.phonetic = false, t.phonetic && token.Name.Local != "rPh"
	case xml.CharData:
		if t.inside {
			t.text = append(t.text, token...)
		}
	}
	if len(t.text) > bounded.PieceBytes {
		return Fault{bounded.ErrLongPiece.Error()}
	}
	return nil
}

func (t *richText) take() string {
	text := string(t.text)
	if t.text = t.text[:0]; !strings.Contains(text, "_x") {
		return text
	}
	return escapedChar.ReplaceAllStringFunc(text, func(escaped string) string {
		char, _ := strconv.ParseInt(escaped[2:6], 16, 32)
		return string(rune(char))
	})
}

// sharedStrings has a workbook's texts, which are most of its size, on disk. Rows mostly ask for them in order.
type sharedStrings struct {
	file *os.File
	// ends has where each text ends. maxUnpackedBytes keeps that within 32 bits.
	ends  []uint32
	pages [heldPages]page
}

type page struct {
	number  uint32
	content []byte
}

func (w *workbook) readStrings(part string) error {
	if w.parts[strings.ToLower(part)] == nil {
		return nil
	}
	var text richText
	var end uint32
	s, out := &w.strings, bufio.NewWriterSize(w.strings.file, 64<<10)
	err := w.scan(part, func(token xml.Token) error {
		if e, ok := token.(xml.EndElement); !ok || e.Name.Local != "si" {
			return text.see(token)
		}
		if len(s.ends) == maxStrings {
			return faultf("the workbook has more than %d different texts: delete the sheets and columns that are not needed", maxStrings)
		}
		n, err := out.WriteString(text.take())
		end += uint32(n)
		s.ends = append(s.ends, end)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (s *sharedStrings) get(index string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", faultf("the workbook is damaged: a cell refers to a text that it does not have")
	}
	var at uint32
	if i > 0 {
		at = s.ends[i-1]
	}
	var text strings.Builder
	for at < s.ends[i] {
		content, err := s.page(at / pageBytes)
		if err != nil {
			return "", err
		}
		from := at % pageBytes
		n := min(pageBytes-from, s.ends[i]-at)
		text.Write(content[from : from+n])
		at += n
	}
	return text.String(), nil
}

func (s *sharedStrings) page(number uint32) ([]byte, error) {
	p := &s.pages[number%heldPages]
	if p.content == nil {
		p.content = make([]byte, pageBytes)
	} else if p.number == number {
		return p.content, nil
	}
	p.number = number
	if _, err := s.file.ReadAt(p.content, int64(number)*pageBytes); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return p.content, nil
}
