package statement

import (
	"bufio"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

var (
	mtTag  = regexp.MustCompile(`^:(\d\d[A-Z]?|NS):`)
	mtTags = strings.Fields("13 13D 20 21 25 25P 28 28C 28D 34F 60 60F 60M 61 62 62F 62M 64 65 86 90C 90D NS")
)

// mtField is a tag with its lines, of which there is at least one.
type mtField struct {
	tag   string
	lines []string
	line  int
}

func (f mtField) first() string { return strings.TrimSpace(f.lines[0]) }

// scanMTFields leaves out what surrounds the fields: SWIFT's blocks, and the banks' own headers and trailers.
func scanMTFields(in *input, visit func(mtField) error) error {
	var field mtField
	flush := func(next mtField) error {
		done := field
		field = next
		in.Next()
		if done.tag == "" {
			return nil
		}
		return visit(done)
	}
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, 2*bounded.PieceBytes)
	line, padded := 1, false
	for ; scanner.Scan(); line++ {
		var err error
		text := strings.TrimFunc(scanner.Text(), func(r rune) bool { return r < ' ' || r == '\uFEFF' })
		// A space at the end of wrapped text belongs to it, unless even the first field has some.
		if strings.Contains(text, ":20:") && field.tag != "86" {
			padded = strings.HasSuffix(text, " ")
		}
		if padded {
			text = strings.TrimRight(text, " ")
		}
		switch tag, value, ends := splitMTLine(text, field.tag); {
		case tag != "":
			err = flush(mtField{tag, []string{value}, line})
		case ends || field.tag == "":
			err = flush(mtField{})
		case strings.TrimSpace(text) != "":
			field.lines = append(field.lines, text)
		}
		if err != nil {
			return err
		}
	}
	if err := scanner.Err(); err != nil {
		return faultAt(line-1, "%v", err)
	}
	return flush(mtField{})
}

// splitMTLine tells whether a line begins a field, or ends the message.
func splitMTLine(text, openTag string) (tag, value string, ends bool) {
	text = strings.TrimLeft(text, " ")
	if strings.HasPrefix(text, "-}") || strings.HasPrefix(text, "{1:") || strings.HasPrefix(text, "{4:") {
		_, text, _ = strings.Cut(text, "{4:")
		ends = true
	}
	match := mtTag.FindStringSubmatch(text)
	// Free text may be wrapped just before something like a tag, as a time of day is.
	if match != nil && (openTag != "86" || slices.Contains(mtTags, match[1])) {
		return match[1], text[len(match[0]):], ends
	}
	return "", "", ends || strings.TrimSpace(text) == "-"
}
