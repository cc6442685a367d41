package statement_test

import (
	"archive/zip"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

func zipWith(t *testing.T, fill func(*zip.Writer)) string {
	t.Helper()
	var out strings.Builder
	w := zip.NewWriter(&out)
	fill(w)
	require.NoError(t, w.Close())
	return out.String()
}

// zipOf takes a name and a content in turn.
func zipOf(t *testing.T, files ...string) string {
	t.Helper()
	return zipWith(t, func(w *zip.Writer) {
		for i := 0; i < len(files); i += 2 {
			f, err := w.Create(files[i])
			require.NoError(t, err)
			_, err = io.WriteString(f, files[i+1])
			require.NoError(t, err)
		}
	})
}

// zipOfHeaders has files that are only declared.
func zipOfHeaders(t *testing.T, count int, h zip.FileHeader) string {
	t.Helper()
	return zipWith(t, func(w *zip.Writer) {
		for i := range count {
			header := h
			header.Name += strconv.Itoa(i)
			_, err := w.CreateRaw(&header)
			require.NoError(t, err)
		}
	})
}

func TestAZipIsReadInTheOrderOfItsDays(t *testing.T) {
	t.Parallel()
	got := mustRead(t, zipOf(t,
		"a/", "", "a/us.bai", baiOf(baiGroup, "16,195,5/"), "__MACOSX/a/._us.bai", "\x00\x05", ".DS_Store", "\x00", "a/march.PDF", "%PDF-1.7", "letter", "%PDF-1.7",
		"page10.xml", camtOf(camtPayment), "page2.xml", camtOf(camtPayment), "notes.txt", "Thank you for banking with us on 04.01.2027.", "empty.sta", "",
		`z\old.csv`, "date,amount,currency\n2025-12-31,1.00,EUR\n",
	), statement.Options{})
	var places []string
	for _, line := range got.lines {
		places = append(places, line.Place)
	}
	assert.Equal(t, []string{"z/old.csv, line 2", "page2.xml, line 5", "page10.xml, line 5", "a/us.bai, line 4"}, places)
	assert.Len(t, got.statements, 4)
}

func TestZipFaults(t *testing.T) {
	t.Parallel()
	sound := zipOf(t, "a.xml", camtFile)
	for message, text := range map[string]string{
		"b.bai, line 4: record 16":         zipOf(t, "a.xml", camtFile, "b.bai", baiOf(baiGroup, "16,195,x/")),
		"b.txt":                            zipOf(t, "a.xml", camtFile, "b.txt", "paid 12.50 to Jo"),
		"b.dat: it is a zip or a workbook": zipOf(t, "a.xml", camtFile, "b.dat", sound),
		"returns.ach":                      zipOf(t, "a.xml", camtFile, "returns.ach", "9000001000001000000020002100002000000000000000000123456"),
		"holds no statement":               zipOf(t, "a.pdf", "%PDF"),
		"save a workbook as CSV":           zipOf(t, "xl/workbook.xml", "<a/>", "[Content_Types].xml", "<a/>"),
		"not a valid zip file":             sound[:len(sound)/2],
		"a.xml: the zip cannot be":         sound[:60] + "damage" + sound[66:],
		"needs a password":                 zipOfHeaders(t, 1, zip.FileHeader{Flags: 1}),
		"over the limit of 1 GiB in all":   zipOfHeaders(t, 3, zip.FileHeader{UncompressedSize64: 1 << 29}),
		"more than 250 times its own size": zipOfHeaders(t, 1, zip.FileHeader{UncompressedSize64: 1 << 29}),
		"more than 10000 files":            zipOfHeaders(t, bounded.ZipFiles+1, zip.FileHeader{}),
		"more than 4 MiB for the list":     zipOfHeaders(t, 100, zip.FileHeader{Name: strings.Repeat("x", 60_000)}),
		"small: the zip cannot be": zipWith(t, func(w *zip.Writer) {
			f, err := w.CreateRaw(&zip.FileHeader{Name: "small", UncompressedSize64: 10, CompressedSize64: uint64(len(camtFile))})
			require.NoError(t, err)
			_, err = io.WriteString(f, camtFile)
			require.NoError(t, err)
		}),
	} {
		assertUnreadable(t, faultOf(text), message)
	}
	assertUnreadable(t, statement.Read(source(sound), statement.Options{UnpackedBytes: 1 << 10}, &collector{}), "over the limit of 1 KiB")
}
