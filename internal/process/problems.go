package process

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
)

// Limits on text, in characters.
const (
	MaxName = 140
	MaxMemo = 500
)

// Problem is one thing wrong with a request.
type Problem struct {
	// Field is a path as JSON spells it.
	Field string
	Text  string
}

// Problems collects everything wrong with a request, so that a form can show it all at once.
// Its methods named for a type check a value and return its normal form.
type Problems []Problem

// Invalid is the error for a single problem.
func Invalid(field, format string, args ...any) error {
	return Problems{{field, fmt.Sprintf(format, args...)}}
}

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Field + ": " + problem.Text
	}
	return strings.Join(lines, "; ")
}

// Err is nil if nothing is wrong.
func (p *Problems) Err() error {
	if len(*p) == 0 {
		return nil
	}
	return *p
}

// Add notes a problem.
func (p *Problems) Add(field, format string, args ...any) {
	*p = append(*p, Problem{field, fmt.Sprintf(format, args...)})
}

// Check notes err, and reports whether it was nil.
func (p *Problems) Check(field string, err error) bool {
	if err != nil {
		p.Add(field, "%s", err)
	}
	return err == nil
}

// Merge notes the problems that an error holds. Any other error is noted as a field's.
func (p *Problems) Merge(field string, err error) {
	if found, ok := errors.AsType[Problems](err); ok {
		*p = append(*p, found...)
	} else {
		p.Check(field, err)
	}
}

// Parsed runs a parser of text.
func (p *Problems) Parsed(field, typed string, parse func(string) (string, error)) string {
	value, err := parse(typed)
	p.Check(field, err)
	return value
}

// Optional is Parsed for what may be left out.
func (p *Problems) Optional(field, typed string, parse func(string) (string, error)) string {
	if typed == "" {
		return ""
	}
	return p.Parsed(field, typed, parse)
}

// Money checks an amount greater than zero.
func (p *Problems) Money(field string, m *pb.Money) *pb.Money {
	if m == nil {
		p.Add(field, "is required")
		return nil
	}
	currency, err := money.ParseCurrency(m.GetCurrency())
	if !p.Check(field+".currency", err) {
		return nil
	}
	amount, err := currency.Parse(m.GetValue())
	if !p.Check(field+".value", err) {
		return nil
	}
	return amount.Proto()
}

// Line checks one line of text. Any run of white space becomes one space.
func (p *Problems) Line(field, text string, limit int) string {
	return p.Text(field, strings.Join(strings.Fields(text), " "), limit)
}

// Text checks text that may have several lines.
func (p *Problems) Text(field, text string, limit int) string {
	if strings.ContainsFunc(strings.TrimSpace(text), misleading) {
		p.Add(field, "contains a control character")
	}
	text = norm.NFC.String(strings.TrimSpace(undirected(text)))
	if n := utf8.RuneCountInString(text); n > limit {
		p.Add(field, "has %d characters, and the limit is %d", n, limit)
	}
	return text
}

// Name checks the name of a person or a company.
func (p *Problems) Name(field, name string) string {
	// Dropping these would leave a name that was stored backwards, and that its maker saw forwards.
	if i := strings.IndexFunc(name, directs); i >= 0 {
		mark, _ := utf8.DecodeRuneInString(name[i:])
		p.Add(field, "contains the invisible control character %U, which changes the direction of text: type the name without it", mark)
	}
	name = p.Line(field, undirected(name), MaxName)
	if !IsName(name) {
		p.Add(field, "is required, and needs a letter or a digit")
	}
	return name
}

// IsName reports whether there is anything in a text to screen.
func IsName(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit) })
}

// misleading characters drive a terminal, or make text read as something that it is not.
func misleading(r rune) bool {
	const leftToRightOverride, rightToLeftOverride = '\u202d', '\u202e'
	return unicode.IsControl(r) && !slices.Contains([]rune("\t\r\n"), r) || r == leftToRightOverride || r == rightToLeftOverride
}

// directs reports whether a character is one of Unicode's marks, embeddings, overrides and isolates.
func directs(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) }

// undirected makes a text read in the order in which it is stored, and screened.
func undirected(text string) string { return strings.Join(strings.FieldsFunc(text, directs), "") }

// Tidy makes a partner's text fit to store and show. An event about money is never refused for its prose.
func Tidy(text string, limit int) string {
	words := strings.FieldsFunc(undirected(text), func(r rune) bool { return unicode.IsSpace(r) || misleading(r) })
	return fmt.Sprintf("%.*s", limit, norm.NFC.String(strings.Join(words, " ")))
}
