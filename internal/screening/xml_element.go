package screening

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// element is a part of a record. Its attributes are among its children.
type element struct {
	name, text string
	children   []*element
}

func elementOf(start xml.StartElement) *element {
	e := &element{name: start.Name.Local}
	for _, a := range start.Attr {
		if a.Name.Space == "" && a.Name.Local != "xmlns" {
			e.children = append(e.children, &element{name: a.Name.Local, text: table.OneLine(a.Value)})
		}
	}
	return e
}

// fill reads up to the element's end. parts counts the elements and attributes of its record.
func (e *element) fill(tokens *bounded.XML, parts *int) error {
	if *parts += 1 + len(e.children); *parts > bounded.Elements {
		return fmt.Errorf("an entry has more than %d elements and attributes", bounded.Elements)
	}
	var text strings.Builder
	for {
		token, err := tokens.Token()
		switch token := token.(type) {
		case xml.StartElement:
			child := elementOf(token)
			e.children = append(e.children, child)
			err = child.fill(tokens, parts)
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			e.text = table.OneLine(text.String())
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// all finds the elements at a path.
func (e *element) all(path ...string) (found []*element) {
	if len(path) == 0 {
		return []*element{e}
	}
	for _, child := range e.children {
		if child.name == path[0] {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

// value is the first text at a path, if there is one.
func (e *element) value(path ...string) string {
	if found := e.all(path...); len(found) > 0 {
		return found[0].text
	}
	return ""
}

// joined is the texts of some children, of which any may be missing.
func (e *element) joined(separator string, children ...string) string {
	var texts []string
	for _, child := range children {
		if text := e.value(child); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, separator)
}

// bookkeeping is what a publisher notes about a record, and not about the party.
var bookkeeping = []string{"DATAID", "VERSIONNUM", "LAST_DAY_UPDATED", "SORT_KEY", "SORT_KEY_LAST_MOD", "logicalId", "LastUpdated"}

// fingerprint stands for what the element says, in whatever order and layout. It is empty if that is nothing.
func (e *element) fingerprint() string {
	var said []string
	for _, child := range e.children {
		if part := child.fingerprint(); part != "" && !slices.Contains(bookkeeping, child.name) {
			said = append(said, part)
		}
	}
	if e.text == "" && said == nil {
		return ""
	}
	return fingerprint(e.name, e.text, setPrint(said))
}
