package screening

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/screening/names"
)

// headBytes is how much of a file is looked at to learn what it is.
const headBytes = 64 << 10

// role is what a file holds.
type role int

const (
	holdsNoList role = iota
	holdsEntries
	holdsAliases
	// holdsDetails is a file of OFAC's addresses or comments, which has no names to screen.
	holdsDetails
)

// kinds has each list's words for a person and for a ship or a plane, in lower case.
var kinds = map[string]names.Kind{
	"individual": names.Person, "person": names.Person, "vessel": names.Craft, "ship": names.Craft, "aircraft": names.Craft,
}

// listFile is the content of one file. The zero value stands for a file that is not there.
type listFile struct {
	name    string
	role    role
	source  Source
	records []record
	// held counts the names and dates in the records.
	held int
	// marked says that it ends with OFAC's end mark.
	marked bool
	digest string
	// date is the file's time, unless the content has one, which dated says.
	date  time.Time
	dated bool
}

// readListFile learns from its content what a file is, and reads it if it is a list.
func readListFile(path string) (listFile, error) {
	f := listFile{name: filepath.Base(path)}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return f, err
	}
	content, err := os.Open(path)
	if err != nil {
		return f, err
	}
	defer content.Close()
	f.date = info.ModTime()
	file, digest := &bounded.File{Content: content, Limit: bounded.ListBytes}, sha256.New()
	text := bufio.NewReaderSize(io.TeeReader(bounded.Decoded(file, encoding.Nop), digest), headBytes)
	head, _ := text.Peek(headBytes)
	if format, known := xmlFormatOf(bytes.NewReader(head)); known {
		err = f.readXML(format, text)
	} else {
		err = f.readOFAC(text)
	}
	f.digest = fmt.Sprintf("%x", digest.Sum(nil))
	return f, cmp.Or(file.Failure, err)
}

func (f *listFile) add(r record) error {
	f.records = append(f.records, r)
	if f.held += len(r.names) + len(r.births); f.held > bounded.HeldRecords {
		return bounded.ErrManyRecords
	}
	return r.checkNames()
}
