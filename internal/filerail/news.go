package filerail

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/sluice-gateway/sluice/internal/callback"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/statement"
)

// maxBytes is the size of the largest file that is read from an inbox.
const maxBytes = 32 << 20

// news is one thing that a file says, before it is held against what Sluice has sent.
type news struct {
	// place finds it in the file.
	place string
	// kind is empty for what changes nothing, such as an acceptance.
	kind      callback.Type
	reference process.Reference
	// amount is the zero Amount if the file gives none.
	amount money.Amount
	reason string
	// doubt says why a person must look at it. Nothing is then done.
	doubt  string
	credit credit
}

// read returns all that a file says about an account, or nothing and an error.
func read(content []byte, account string) (all []news, err error) {
	var reports, notifications int
	for decoder := statement.XMLDecoder(bytes.NewReader(content)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		// Namespaces and envelopes differ from bank to bank. These names do not.
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "CstmrPmtStsRpt", "FIToFIPmtStsRpt":
			var r report
			if err := decoder.DecodeElement(&r, &start); err != nil {
				return nil, err
			}
			all, reports = append(all, r.news()...), reports+1
		case "BkToCstmrDbtCdtNtfctn":
			notifications++
		case "BkToCstmrStmt", "BkToCstmrAcctRpt":
			return nil, errors.New("is a statement: give it to `sluice reconcile`")
		}
	}
	switch {
	case notifications > 0:
		entries, err := readNotifications(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }, account)
		if err != nil {
			return nil, err
		}
		return append(all, entries...), nil
	case reports == 0:
		return nil, errors.New("holds no pain.002, pacs.002 or camt.054")
	}
	return all, nil
}

// referenceIn returns the first id that is given. Some banks change its case.
func referenceIn(ids ...string) process.Reference {
	for _, id := range ids {
		if id = strings.ToUpper(strings.TrimSpace(id)); id != "" && id != notProvided {
			return process.Reference(id)
		}
	}
	return ""
}
