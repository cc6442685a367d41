package statement

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// CamtRecords are the elements of which a camt file may have very many.
var CamtRecords = []string{"Stmt", "Ntfctn", "Rpt", "Ntry", "TxDtls"}

// cursor walks XML by paths of local names.
type cursor struct {
	decoder *bounded.XML
	// path has a slash after each open element's name.
	path []byte
	// attributes are those of the element that was opened last, and chars is the text since then.
	attributes []xml.Attr
	chars      []byte
}

func newCursor(in *input) *cursor { return &cursor{decoder: bounded.NewXML(in, CamtRecords...)} }

// XMLAmount reads an unsigned amount of ISO 20022, where a point is always the decimal mark.
func XMLAmount(currency money.Currency, value string) (money.Amount, error) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(value), "+"), ".")
	return table.ExactAmount(currency, whole, fraction)
}

func (c *cursor) line() int { return c.decoder.Line() }

func (c *cursor) name() string { return c.decoder.Innermost() }

// within goes to the end of the open element, or of the file, and calls visit with the relative path of each
// element that begins. If visit does not consume that element, the walk goes into it.
func (c *cursor) within(visit func(path []byte) error) error {
	depth, base := c.decoder.Depth(), len(c.path)
	for c.decoder.Depth() >= depth {
		token, err := c.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return faultAt(c.line(), "%.250v", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			c.path = append(append(c.path, token.Name.Local...), '/')
			c.attributes, c.chars = token.Attr, c.chars[:0]
			if err := visit(c.path[base : len(c.path)-1]); err != nil {
				return err
			}
		case xml.EndElement:
			c.path = c.path[:len(c.path)-len(token.Name.Local)-1]
		case xml.CharData:
			c.chars = append(c.chars, token...)
		}
	}
	return nil
}

// text consumes the element that has just begun.
func (c *cursor) text(into *string) error {
	name := c.name()
	if err := c.within(func([]byte) error { return faultAt(c.line(), "<%s> has elements where text belongs", name) }); err != nil {
		return err
	}
	*into = string(bytes.TrimSpace(c.chars))
	if err := bounded.CheckValue(name, *into); err != nil {
		return faultAt(c.line(), "%v", err)
	}
	return nil
}

func (c *cursor) attribute(name string) string {
	for _, a := range c.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
