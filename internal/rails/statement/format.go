package statement

import (
	"regexp"
	"strings"
)

// Format is how a file is written.
type Format string

// The formats. Any XML counts as FormatCamt, and any other text as FormatCSV.
const (
	FormatCamt Format = "camt"
	FormatMT   Format = "MT940"
	FormatBAI2 Format = "BAI2"
	FormatCSV  Format = "CSV"
	FormatZip  Format = "zip"

	formatEmpty  Format = "empty"
	formatPDF    Format = "PDF"
	formatBinary Format = "binary"
)

var mtStart = regexp.MustCompile(`(?m)(^|\r|\{4:)[\x00- ]*:(20|25|60F|61):`)

// FormatOf tells a file's format from its beginning. It is none of the exported ones for a file that is not text.
func FormatOf(open Source) (Format, error) {
	file, err := openText(open, Options{})
	return file.format(), err
}

func (f *textFile) format() Format {
	switch start := strings.TrimSpace(f.head); {
	case start == "":
		return formatEmpty
	case start[0] == '<':
		return FormatCamt
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "PK\x05\x06"):
		return FormatZip
	case strings.HasPrefix(start, "%PDF"):
		return formatPDF
	case baiStart.MatchString(start):
		return FormatBAI2
	case strings.Contains(start, "\x00"):
		return formatBinary
	case mtStart.MatchString(start):
		return FormatMT
	}
	return FormatCSV
}
