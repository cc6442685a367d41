package statement

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/money"
)

// cursor walks XML by paths of local names. It takes raw tokens, which is much faster than unmarshalling,
// and so has to pair the tags itself.
type cursor struct {
	in      *input
	decoder *xml.Decoder
	open    []xml.Name
	// path has a slash after each open element's name.
	path []byte
	// attributes are those of the element that was opened last, and chars is the text since then.
	attributes []xml.Attr
	chars      []byte
}

func newCursor(in *input) *cursor { return &cursor{in: in, decoder: newDecoder(in)} }

// XMLDecoder reads a bank's XML in the encoding that its byte-order mark or its declaration gives.
func XMLDecoder(file io.Reader) *xml.Decoder { return newDecoder(decoded(file, encoding.Nop)) }

func newDecoder(in io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = func(name string, text io.Reader) (io.Reader, error) {
		// A declaration of UTF-16 that can be read has been decoded already.
		if upper := strings.ToUpper(name); strings.HasPrefix(upper, "UTF-16") || upper == "UTF8" {
			return text, nil
		}
		e, err := encodingNamed(name)
		if err != nil {
			return nil, err
		}
		return e.NewDecoder().Reader(text), nil
	}
	return decoder
}

// XMLAmount reads an unsigned amount of ISO 20022, where a point is always the decimal mark.
func XMLAmount(currency money.Currency, value string) (money.Amount, error) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(value), "+"), ".")
	return exactAmount(currency, whole, fraction)
}

func (c *cursor) line() int {
	line, _ := c.decoder.InputPos()
	return line
}

func (c *cursor) name() string { return c.open[len(c.open)-1].Local }

// within goes to the end of the open element, or of the file, and calls visit with the relative path of each
// element that begins. If visit does not consume that element, the walk goes into it.
func (c *cursor) within(visit func(path []byte) error) error {
	depth, base := len(c.open), len(c.path)
	for len(c.open) >= depth {
		c.in.nextPiece()
		token, err := c.decoder.RawToken()
		if err != nil {
			return c.ended(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err = c.push(token); err == nil {
				err = visit(c.path[base : len(c.path)-1])
			}
		case xml.EndElement:
			err = c.pop(token.Name)
		case xml.CharData:
			if len(c.chars) > maxPieceBytes {
				return faultAt(c.line(), "%v", errLongPiece)
			}
			c.chars = append(c.chars, token...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) push(start xml.StartElement) error {
	if len(c.open) == maxDepth {
		return faultAt(c.line(), "elements are nested more than %d deep", maxDepth)
	}
	c.open = append(c.open, start.Name)
	c.path = append(append(c.path, start.Name.Local...), '/')
	c.attributes, c.chars = start.Attr, c.chars[:0]
	return nil
}

func (c *cursor) pop(name xml.Name) error {
	last := len(c.open) - 1
	if last < 0 || c.open[last] != name {
		return faultAt(c.line(), "</%.60s> does not close the element that is open", name.Local)
	}
	c.open, c.path = c.open[:last], c.path[:len(c.path)-len(name.Local)-1]
	return nil
}

func (c *cursor) ended(err error) error {
	var syntax *xml.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return faultAt(syntax.Line, "the XML is not well formed: %.200s", syntax.Msg)
	case !errors.Is(err, io.EOF):
		return faultAt(c.line(), "%.200v", err)
	case len(c.open) > 0:
		return faultAt(c.line(), "the file ends inside <%.60s>", c.name())
	}
	return nil
}

// text consumes the element that has just begun.
func (c *cursor) text(into *string) error {
	name := c.name()
	err := c.within(func([]byte) error { return faultAt(c.line(), "<%s> has elements where text belongs", name) })
	*into = string(bytes.TrimSpace(c.chars))
	return err
}

func (c *cursor) attribute(name string) string {
	for _, a := range c.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
