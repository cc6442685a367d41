package pain001

import (
	"cmp"
	"encoding/xml"
	"io"
)

// element is a piece of a message. One with nothing in it is left out, as the schemas demand.
type element struct {
	XMLName  xml.Name
	Currency string `xml:"Ccy,attr,omitempty"`
	Text     string `xml:",chardata"`
	Children []*element
}

func leaf(name, text string) *element {
	if text == "" {
		return nil
	}
	return &element{XMLName: xml.Name{Local: name}, Text: text}
}

func branch(name string, children ...*element) *element {
	if cmp.Or(children...) == nil {
		return nil
	}
	return &element{XMLName: xml.Name{Local: name}, Children: children}
}

// stream writes a document piece by piece, and keeps the first error for the end.
type stream struct {
	encoder *xml.Encoder
	err     error
}

func newStream(w io.Writer) *stream {
	s := &stream{encoder: xml.NewEncoder(w)}
	s.encoder.Indent("", "  ")
	_, s.err = io.WriteString(w, xml.Header)
	return s
}

func (s *stream) open(name string, attributes ...xml.Attr) {
	s.err = cmp.Or(s.err, s.encoder.EncodeToken(xml.StartElement{Name: xml.Name{Local: name}, Attr: attributes}))
}

func (s *stream) close(name string) {
	s.err = cmp.Or(s.err, s.encoder.EncodeToken(xml.EndElement{Name: xml.Name{Local: name}}))
}

func (s *stream) put(elements ...*element) { s.err = cmp.Or(s.err, s.encoder.Encode(elements)) }

func (s *stream) finish() error {
	return cmp.Or(s.err, s.encoder.EncodeToken(xml.CharData("\n")), s.encoder.Close())
}
