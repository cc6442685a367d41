// Package export reads the API's lists to their ends, and writes them as files. Its CSV is safe to open in a spreadsheet.
package export

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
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

// Report writes a reconciliation's report. page returns the lines after a token, and the next token.
func Report(out io.Writer, page func(token string) (*pb.ListReportLinesResponse, error)) error {
	w := csv.NewWriter(out)
	// The writer keeps its first error for the end.
	_ = w.Write([]string{
		"number", "result", "date", "bank amount", "bank currency", "ledger amount", "ledger currency",
		"reference", "process", "place", "text", "why", "resolved by", "note",
		"entry", "org", "account", "payment", "book", "ledger entry",
	})
	for token, more := "", true; more && w.Error() == nil; more = token != "" {
		res, err := page(token)
		if err != nil {
			return err
		}
		for _, l := range res.GetLines() {
			_ = w.Write([]string{
				strconv.FormatInt(l.GetNumber(), 10), process.Word(l.GetResult()), l.GetDate(),
				l.GetBankAmount().GetValue(), l.GetBankAmount().GetCurrency(), l.GetLedgerAmount().GetValue(), l.GetLedgerAmount().GetCurrency(),
				Text(l.GetReference()), l.GetProcess(), Text(l.GetPlace()), Text(l.GetText()), l.GetWhy(), Text(l.GetResolvedBy()), Text(l.GetNote()),
				count(l.GetEntry()), Text(l.GetOrg()), Text(l.GetAccount()), Text(l.GetPayment()), l.GetBook(), count(l.GetLedgerEntry()),
			})
		}
		token = res.GetNextPageToken()
	}
	w.Flush()
	return w.Error()
}
