// Package export reads the API's lists to their ends, and writes them as files. Its CSV is safe to open in a spreadsheet.
package export

import (
	"strconv"
	"strings"
)

// Text keeps a spreadsheet from taking someone's words for a formula.
func Text(words string) string {
	if words != "" && strings.ContainsRune("=+-@\t\r\n", rune(words[0])) {
		return "'" + words
	}
	return words
}

// count is empty for a number that is not set.
func count(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}
