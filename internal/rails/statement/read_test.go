package statement_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

type collector struct {
	statements []statement.Statement
	lines      []statement.Line
	refusal    error
}

func (c *collector) Line(_ statement.Statement, l statement.Line) error {
	c.lines = append(c.lines, l)
	return c.refusal
}

func (c *collector) End(s statement.Statement) error {
	c.statements = append(c.statements, s)
	return nil
}

func (c *collector) summary() (lines []string) {
	for _, l := range c.lines {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(l.Date.Format(time.DateOnly), " ", l.Amount, " ", l.Reference)))
	}
	return lines
}

func source(text string) statement.Source {
	return func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
}

func mustRead(t *testing.T, text string, o statement.Options) *collector {
	t.Helper()
	got := &collector{}
	require.NoError(t, statement.Read(source(text), o, got), text)
	return got
}

func faultOf(text string) error {
	return statement.Read(source(text), statement.Options{}, &collector{})
}

func assertUnreadable(t *testing.T, err error, message string) {
	t.Helper()
	require.ErrorContains(t, err, message)
	assert.ErrorAs(t, err, &statement.Unreadable{})
}

var formats = map[string]string{"camt": camtFile, "mt": mtFile, "bai2": baiFile, "csv": csvFile}

func TestFilesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	for name, text := range formats {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(text, "UTF-8", "UTF-16", 1))
		require.NoError(t, err)
		want := mustRead(t, text, statement.Options{}).summary()
		for _, saved := range []string{
			"\ufeff" + text, wide, "\n\n" + text + "\n\n", strings.TrimSpace(text),
			strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
		} {
			assert.Equal(t, want, mustRead(t, saved, statement.Options{}).summary(), name)
		}
	}
}

func TestErrorsOfTheSourceAndTheVisitorAreNotTheFilesFault(t *testing.T) {
	t.Parallel()
	failure := errors.New("disk on fire")
	for name, text := range formats {
		assert.Same(t, failure, statement.Read(source(text), statement.Options{}, &collector{refusal: failure}), name)
		opened := 0
		failsLater := func() (io.ReadCloser, error) {
			if opened++; opened == 1 {
				return source(text)()
			}
			return io.NopCloser(io.MultiReader(strings.NewReader(text[:len(text)/2]), iotest.ErrReader(failure))), nil
		}
		assert.Same(t, failure, statement.Read(failsLater, statement.Options{}, &collector{}), name)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 2<<20)
	for _, text := range []string{"<a>" + long, "<a b='" + long, ":20:" + long, ":20:1\n:86:" + strings.Repeat("x\n", 1<<20), csvFile + long} {
		assertUnreadable(t, faultOf(text), "longer than 1 MiB")
	}
	assertUnreadable(t, faultOf(strings.Repeat("<a>", 65)), "nested more than 64")
	assertUnreadable(t, faultOf(camtOf("<Ntry><NtryDtls>"+strings.Repeat("<TxDtls/>", 100_002))), "more than 100000 parts")
	assertUnreadable(t, faultOf(camtOf("<Ntry>"+strings.Repeat("<a/>", 100_001))), "<Ntry> has more than 100000 elements")
	assertUnreadable(t, faultOf(camtOf("<Ntry><AcctSvcrRef>"+long[:9000]+"</AcctSvcrRef>")), "<AcctSvcrRef> is longer than 8 KiB")
	assertUnreadable(t, faultOf(csvFile+strings.Repeat(",", 100_001)), "more than 100000 cells")
	assertUnreadable(t, faultOf(" \n"), "empty")
	assertUnreadable(t, faultOf("%PDF-1.7"), "save a workbook as CSV")
}

func fuzz(f *testing.F, seed string) {
	f.Helper()
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		var out bytes.Buffer
		encoder := statement.NewJSON(&out)
		if err := statement.Read(source(text), statement.Options{}, encoder); err != nil {
			require.ErrorAs(t, err, &statement.Unreadable{})
			return
		}
		require.NoError(t, encoder.Close())
		require.True(t, json.Valid(out.Bytes()), out.String())
	})
}

func FuzzCamt(f *testing.F) { fuzz(f, camtFile) }
func FuzzMT(f *testing.F)   { fuzz(f, mtFile) }
func FuzzCSV(f *testing.F)  { fuzz(f, csvFile) }
