package statement

import (
	"regexp"
	"strings"
)

// format is how a file is written. Any XML counts as camt, and any other text as CSV.
type format int

const (
	formatEmpty format = iota
	formatCamt
	formatZip
	formatPDF
	formatBAI2
	formatBinary
	formatMT
	formatCSV
)

var mtStart = regexp.MustCompile(`(?m)(^|\r|\{4:)[\x00- ]*:(20|25|60F|61):`)

func (f *textFile) format() format {
	switch start := strings.TrimSpace(f.Head); {
	case start == "":
		return formatEmpty
	case start[0] == '<':
		return formatCamt
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "PK\x05\x06"):
		return formatZip
	case strings.HasPrefix(start, "%PDF"):
		return formatPDF
	case baiStart.MatchString(start):
		return formatBAI2
	case strings.Contains(start, "\x00"):
		return formatBinary
	case mtStart.MatchString(start):
		return formatMT
	}
	return formatCSV
}
