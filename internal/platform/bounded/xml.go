package bounded

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// XML is an xml.TokenReader that stops at the limits. It takes raw tokens, which is much faster,
// and so pairs the tags itself.
type XML struct {
	// Held is set by a caller that keeps something of each record, to apply HeldRecords.
	Held bool

	in      *Pieces
	decoder *xml.Decoder
	open    []xml.Name
	// textBytes is the text since the last tag, which comments and CDATA may have cut into many tokens.
	textBytes int

	recordNames []string
	records     int
	// within has the open records, after the file itself.
	within []record
}

type record struct {
	name            string
	depth, elements int
}

// NewXML reads text in the encoding that it declares. The names are those of its records:
// the elements of which a sound file may have very many.
func NewXML(in *Pieces, recordNames ...string) *XML {
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = func(name string, text io.Reader) (io.Reader, error) {
		// A declaration of UTF-16 that can be read has been decoded already.
		if upper := strings.ToUpper(name); strings.HasPrefix(upper, "UTF-16") || upper == "UTF8" {
			return text, nil
		}
		e, err := Encoding(name)
		if err != nil {
			return nil, err
		}
		// Each declaration would put another decoder on top.
		decoder.CharsetReader = func(again string, text io.Reader) (io.Reader, error) {
			if !strings.EqualFold(again, name) {
				return nil, fmt.Errorf("the file has declared %.60q already", name)
			}
			return text, nil
		}
		return e.NewDecoder().Reader(text), nil
	}
	return &XML{in: in, decoder: decoder, recordNames: recordNames, within: []record{{}}}
}

// Line is where the reader has come to.
func (x *XML) Line() int {
	line, _ := x.decoder.InputPos()
	return line
}

// InputOffset is how many bytes have been read.
func (x *XML) InputOffset() int64 { return x.decoder.InputOffset() }

// Innermost is the name of the element that is open.
func (x *XML) Innermost() string { return x.open[len(x.open)-1].Local }

// Depth is how many elements are open.
func (x *XML) Depth() int { return len(x.open) }

// Token returns the next token, or io.EOF after a whole document. Its other errors leave the place to Line.
func (x *XML) Token() (xml.Token, error) {
	x.in.Next()
	token, err := x.decoder.RawToken()
	if err != nil {
		return nil, x.ended(err)
	}
	switch token := token.(type) {
	case xml.StartElement:
		err = x.push(token)
	case xml.EndElement:
		err = x.pop(token.Name)
	case xml.CharData:
		if x.textBytes += len(token); x.textBytes > PieceBytes {
			err = ErrLongPiece
		}
	}
	if err != nil {
		return nil, err
	}
	return token, nil
}

func (x *XML) push(start xml.StartElement) error {
	name := start.Name.Local
	switch {
	case len(x.open) == Depth:
		return fmt.Errorf("elements are nested more than %d deep", Depth)
	case len(start.Name.Space)+len(name) > ValueBytes:
		return fmt.Errorf("the name of <%.60s> is longer than %s", name, size(ValueBytes))
	case len(start.Attr) > Attributes:
		return fmt.Errorf("<%.60s> has more than %d attributes", name, Attributes)
	}
	x.open, x.textBytes = append(x.open, start.Name), 0
	if slices.Contains(x.recordNames, name) {
		x.within = append(x.within, record{name: name, depth: len(x.open)})
		if x.records++; x.Held && x.records > HeldRecords {
			return ErrManyRecords
		}
		return nil
	}
	r := &x.within[len(x.within)-1]
	switch r.elements++; {
	case r.elements <= Elements:
		return nil
	case r.depth == 0:
		return fmt.Errorf("the file has more than %d elements outside its records", Elements)
	}
	return fmt.Errorf("<%s> has more than %d elements", r.name, Elements)
}

func (x *XML) pop(name xml.Name) error {
	depth := len(x.open)
	if depth == 0 || x.open[depth-1] != name {
		return fmt.Errorf("</%.60s> does not close the element that is open", name.Local)
	}
	if last := len(x.within) - 1; x.within[last].depth == depth {
		x.within = x.within[:last]
	}
	x.open, x.textBytes = x.open[:depth-1], 0
	return nil
}

func (x *XML) ended(err error) error {
	switch syntax, malformed := errors.AsType[*xml.SyntaxError](err); {
	case x.in.taken > PieceBytes:
		return ErrLongPiece
	case malformed:
		return fmt.Errorf("the XML is not well formed: %.200s", syntax.Msg)
	case errors.Is(err, io.EOF) && len(x.open) > 0:
		return fmt.Errorf("the file ends inside <%.60s> (%w)", x.Innermost(), io.ErrUnexpectedEOF)
	}
	return err
}

// CheckValue refuses an element's text that is too long to keep.
func CheckValue(element, text string) error {
	if len(text) > ValueBytes {
		return fmt.Errorf("the text of <%.60s> is longer than %s", element, size(ValueBytes))
	}
	return nil
}
