package export

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
)

// NewSheet begins a CSV with the mark by which Excel knows UTF-8. Nothing reaches out before its buffer is full or flushed.
func NewSheet(out io.Writer) *csv.Writer {
	buffer := bufio.NewWriter(out)
	// The buffer keeps its first error, and the CSV writer takes it for its own.
	_, _ = buffer.WriteString("\ufeff")
	return csv.NewWriter(buffer)
}

// converted matches what a spreadsheet would make a number, a date or a truth of.
var converted = regexp.MustCompile(`(?i)^(?:[$€£(]?[\d.,/: -]*\d(?:e[+-]?\d+|[%).]| ?[ap]m)?|true|false|` +
	`[\d/ -]*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[,./ -]*\d[\d,/ -]*)$`)

// Literal is Text that also keeps 00123 from becoming 123, and 1-2 a day in January.
func Literal(words string) string {
	if converted.MatchString(words) {
		return "'" + words
	}
	return Text(words)
}
