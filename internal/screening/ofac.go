package screening

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mozillazg/go-unidecode"
)

// List screens against OFAC's own files.
type List struct {
	version string
	byWords map[string][]Hit
}

// OpenList reads sdn.csv, and alt.csv if it is there.
func OpenList(dir string) (*List, error) {
	l := &List{byWords: map[string][]Hit{}}
	digest := sha256.New()
	if err := l.read(filepath.Join(dir, "sdn.csv"), 12, 1, digest); err != nil {
		return nil, err
	}
	if err := l.read(filepath.Join(dir, "alt.csv"), 5, 3, digest); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l.version = fmt.Sprintf("OFAC SDN sha256:%x", digest.Sum(nil)[:8])
	return l, nil
}

func (l *List) read(file string, columns, nameColumn int, digest io.Writer) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	_, _ = digest.Write(content)
	reader := csv.NewReader(bytes.NewReader(bytes.TrimRight(content, "\x1a\r\n")))
	reader.FieldsPerRecord, reader.LazyQuotes = columns, true
	rows, err := reader.ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if len(rows) == 0 {
		return fmt.Errorf("%s is empty", file)
	}
	for i, row := range rows {
		if _, err := strconv.Atoi(row[0]); err != nil {
			return fmt.Errorf("%s: row %d does not begin with an entry number", file, i+1)
		}
		key := words(row[nameColumn])
		if !slices.ContainsFunc(l.byWords[key], func(h Hit) bool { return h.ID == row[0] }) {
			l.byWords[key] = append(l.byWords[key], Hit{ID: row[0], Name: row[nameColumn], Score: 1, Why: "the same words"})
		}
	}
	return nil
}

// Screen implements Screener.
func (l *List) Screen(_ context.Context, name string) (Result, error) {
	return Result{ListVersion: l.version, Hits: l.byWords[words(name)]}, nil
}

// words is the same for a name in any case, word order or accent.
func words(name string) string {
	all := strings.FieldsFunc(strings.ToLower(unidecode.Unidecode(name)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	slices.Sort(all)
	return strings.Join(all, " ")
}
