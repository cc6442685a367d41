package filerail

import (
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
}

// records are the elements of which something is kept until the file has been read.
var records = slices.Concat(statement.CamtRecords, []string{"CstmrPmtStsRpt", "FIToFIPmtStsRpt", "OrgnlGrpInfAndSts", "OrgnlPmtInfAndSts", "TxInfAndSts"})

// readNotices returns all that a file says about an account, or nothing and an error.
func readNotices(file io.ReaderAt, size int64, account string) ([]notice, error) {
	if size > maxBytes {
		return nil, bounded.TooLarge(maxBytes)
	}
	fromStart := func() io.Reader { return io.NewSectionReader(file, 0, size) }
	tokens := bounded.NewXML(&bounded.Pieces{Text: bounded.Decoded(fromStart(), encoding.Nop)}, records...)
	tokens.Held = true
	all, notifications, err := readReports(xml.NewTokenDecoder(tokens))
	switch {
	case err != nil:
		return nil, fmt.Errorf("line %d: %w", tokens.Line(), err)
	case notifications:
		entries, err := readNotifications(func() (io.ReadCloser, error) { return io.NopCloser(fromStart()), nil }, account)
		if err != nil {
			return nil, err
		}
		return append(all, entries...), nil
	case len(all) == 0:
		return nil, errors.New("holds no pain.002, pacs.002 or camt.054")
	}
	return all, nil
}

// readReports goes through a whole file. It reads the status reports, and tells whether there are notifications too.
func readReports(decoder *xml.Decoder) (all []notice, notifications bool, err error) {
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all, notifications, nil
		} else if err != nil {
			return nil, false, err
		}
		// Namespaces and envelopes differ from bank to bank. These names do not.
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "CstmrPmtStsRpt", "FIToFIPmtStsRpt":
			var r report
			if err := decoder.DecodeElement(&r, &start); err != nil {
				return nil, false, err
			}
			before := len(all)
			all = r.appendNotices(all)
			for i := before; i < len(all); i++ {
				all[i].report = before + 1
			}
		case "BkToCstmrDbtCdtNtfctn":
			notifications = true
		case "BkToCstmrStmt", "BkToCstmrAcctRpt":
			return nil, false, errors.New("is a statement: give it to `sluice reconcile`")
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
