package filerail

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// maxBytes is the size of the largest file that is read from an inbox.
const maxBytes = bounded.InboxBytes

// notice is one thing that a file says, before it is held against what Sluice has sent.
type notice struct {
	// place finds it in the file.
	place string
	// kind is empty for what changes nothing, such as an acceptance.
	kind      callback.Type
	reference process.Reference
	// amount is the zero Amount if the file gives none.
	amount money.Amount
	reason string
	// code is the scheme's for a decline, a return or a change.
	code   string
	change callback.Change
	// report is shared by the notices of one status report. It is 0 for news of any other sort.
	report int
	// doubt says why a person must look at it. Nothing is then done.
	doubt  string
	credit credit
	debit  *debitEntry
	answer *achAnswer
}

// records are the elements of which something is kept until the file has been read.
var records = slices.Concat(statement.CamtRecords, []string{"CstmrPmtStsRpt", "FIToFIPmtStsRpt", "OrgnlGrpInfAndSts", "OrgnlPmtInfAndSts", "TxInfAndSts"})

// news is all that a file says.
type news struct {
	notices []notice
	// hasStatement is set if there is a statement of the bank's account in it, to be reconciled.
	hasStatement bool
}

// readNews returns all that a file says about an account, or nothing and an error.
func readNews(file io.ReaderAt, size int64, isOurs func(account string) bool) (news, error) {
	if size > maxBytes {
		return news{}, bounded.TooLarge(maxBytes)
	}
	fromStart := func() io.Reader { return io.NewSectionReader(file, 0, size) }
	head := make([]byte, headBytes)
	length, _ := io.ReadFull(bounded.Decoded(fromStart(), encoding.Nop), head) // The reader of the whole meets the same error.
	if head = head[:length]; nacha.Is(head) {
		all, err := readACH(fromStart())
		return news{notices: all}, err
	}
	tokens := bounded.NewXML(&bounded.Pieces{Text: bounded.Decoded(fromStart(), encoding.Nop)}, records...)
	tokens.Held = true
	reports, camt, err := readReports(xml.NewTokenDecoder(tokens))
	isXML := camt || len(reports) > 0 || bytes.HasPrefix(bytes.TrimSpace(head), []byte("<"))
	switch {
	case isXML && err != nil:
		return news{}, fmt.Errorf("line %d: %w", tokens.Line(), err)
	case isXML && !camt && len(reports) == 0:
		return news{}, errUnknownFormat
	case isXML && !camt:
		return news{notices: reports}, nil
	}
	entries, err := readEntries(func() (io.ReadCloser, error) { return io.NopCloser(fromStart()), nil }, isOurs)
	switch {
	case err == nil:
		return news{append(reports, entries.notices...), entries.hasStatement}, nil
	case isXML || errors.Is(err, errUnknownFormat):
		return news{}, err
	}
	return news{}, fmt.Errorf("%w that can be read: %w", errUnknownFormat, err)
}

// headBytes is how much of a file tells its format.
const headBytes = 4 << 10

var errUnknownFormat = errors.New("holds no pain.002, pacs.002, camt, MT940, BAI2 or NACHA file")

// readReports goes through a whole file. It reads the status reports, and tells whether there are camt messages too.
func readReports(decoder *xml.Decoder) (all []notice, camt bool, err error) {
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all, camt, nil
		} else if err != nil {
			return all, camt, err
		}
		// Namespaces and envelopes differ from bank to bank. These names do not.
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "CstmrPmtStsRpt", "FIToFIPmtStsRpt":
			var r report
			if err := decoder.DecodeElement(&r, &start); err != nil {
				return all, camt, err
			}
			before := len(all)
			all = r.appendNotices(all)
			for i := before; i < len(all); i++ {
				all[i].report = before + 1
			}
		case "BkToCstmrDbtCdtNtfctn", "BkToCstmrStmt", "BkToCstmrAcctRpt":
			camt = true
		}
	}
}

// longestID is more than any reference has. One id may be copied for each transfer of a batch.
const longestID = 64

// referenceIn returns the first id that is given. Some banks change its case.
func referenceIn(ids ...string) process.Reference {
	for _, id := range ids {
		if id = strings.ToUpper(fmt.Sprintf("%.*s", longestID, strings.TrimSpace(id))); id != "" && id != notProvided {
			return process.Reference(id)
		}
	}
	return ""
}
