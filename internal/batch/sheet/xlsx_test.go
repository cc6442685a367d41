package sheet_test

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

const first = "Sheet1"

var headings = []any{"name", "iban", "amount"}

// shown is a number with a format.
type shown struct {
	value  any
	format string
}

func workbook(t *testing.T, change func(*excelize.File) error, rows ...[]any) string {
	t.Helper()
	f := excelize.NewFile()
	for i, row := range rows {
		for j, value := range row {
			at := fmt.Sprintf("%c%d", 'A'+j, i+1)
			if s, ok := value.(shown); ok {
				style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &s.format})
				require.NoError(t, err)
				require.NoError(t, f.SetCellStyle(first, at, at, style))
				value = s.value
			}
			require.NoError(t, f.SetCellValue(first, at, value))
		}
	}
	if change != nil {
		require.NoError(t, change(f))
	}
	content, err := f.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func zipOf(tb testing.TB, parts map[string]string) string {
	tb.Helper()
	var content strings.Builder
	archive := zip.NewWriter(&content)
	for name, text := range parts {
		part, err := archive.Create(name)
		require.NoError(tb, err)
		_, err = io.WriteString(part, text)
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	return content.String()
}

// rawWorkbook is for what only a program that calculates would write.
func rawWorkbook(tb testing.TB, texts, sheetData string) string {
	tb.Helper()
	return zipOf(tb, map[string]string{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="Pay" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<R><Relationship Id="a" Type="x/worksheet" Target="/xl/s.xml"/><Relationship Id="b" Type="x/sharedStrings" Target="t.xml"/></R>`,
		"xl/t.xml":                   "<sst><si><t>name</t></si><si><t>iban</t></si><si><t>amount</t></si>" + texts + "</sst>",
		"xl/s.xml":                   `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>` + sheetData,
	})
}

const endOfSheet = "</sheetData></worksheet>"

func TestWorkbookAmounts(t *testing.T) {
	t.Parallel()
	for cell, want := range map[string]string{
		`<c><v>1234.5600000000001</v></c>`:              "1234.56$",
		`<c><f>A1-B1</f><v>0.2000000000007276</v></c>`:  "0.20$",
		`<c><v>1.25E3</v></c>`:                          "1250.00$",
		`<c t="inlineStr"><is><t>1.250,00</t></is></c>`: "1250.00$",
		`<c><v>1234.5601</v></c>`:                       "!.*holds 1234.5601.*does not round",
		`<c><v>NaN</v></c>`:                             "!.*not a number",
		`<c><f>A1</f><v/></c>`:                          "!.*no saved result",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:         "!.*shows the error",
		`<x:c><x:v>5.0</x:v></x:c>`:                     "5.00$",
		`<c t="b"><v>1</v></c>`:                         "!.*not an amount",
	} {
		assert.Regexp(t, "^7 Ann Lee @ "+want, read(t, rawWorkbook(t, "<si><r><t>Ann_x000D_</t></r><r><t>Lee</t></r><rPh><t>an</t></rPh></si>",
			`<row r="7"><c t="s"><v>3</v></c><c t="str"><v>`+iban+`</v></c>`+cell+"</row>"+endOfSheet)))
	}
	for value, want := range map[shown]string{
		{5, `#,##0.00\ [$€-407]`}: "5.00$", {5, `[$-407]#,##0.00;[Red]-0`}: "5.00$", {5, `"$"#,##0.00`}: `5? ?!.*shown in \$`,
		{5, `0.00 "CHF"`}: "!.*shown in CHF", {46154, "dd. mmm"}: "!.*a date",
		{5, `#,##0.00\ "zł"`}: "!.*shown in zł", {5, `#,##0.00\ [$kr-41D]`}: "!.*shown in kr", {5, `[$R$-416]\ 0.00`}: `!.*shown in R\$`,
		{5, `[RED]0.00" net"`}: "5.00$", {5, `[$€-x-euro2]\ 0.00`}: "5.00$", {5, `_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-`}: "5.00$",
	} {
		assert.Regexp(t, "^2 A @ "+want, read(t, workbook(t, nil, headings, []any{"A", iban, value})))
	}
}

func TestAccountNumbersStoredAsNumbers(t *testing.T) {
	t.Parallel()
	for want, row := range map[string][]any{
		"^2 021000021 0012345 5.00$":    {shown{21000021, "000000000"}, nil, shown{12345, "0000000"}, 5},
		"^2 121000358 0012 5.00$":       {121000358, nil, "0012", 5},
		"^2 089999 66374958 5.00$":      {nil, shown{89999, `00\-00\-00`}, 66374958, 5},
		"has 8 digits and needs 9":      {21000021, nil, "12", 5},
		"has 7 digits and needs 8":      {nil, "089999", 6374958, 5},
		`"12345" .*zeros may be lost`:   {"021000021", nil, 12345, 5},
		`"54321" .*zeros may be lost`:   {"021000021", nil, shown{54321, "0"}, 5},
		`"0012345" .*zeros may be lost`: {"021000021", nil, shown{12345, `"00"00000`}, 5},
		"keeps only 15 digits":          {"021000021", nil, shown{1234567890123456, "0000000000000000"}, 5},
	} {
		assert.Regexp(t, want, read(t, workbook(t, nil, []any{"routing", "sort code", "account number", "amount"}, row)))
	}
}

func TestSheetsAndHiddenRows(t *testing.T) {
	t.Parallel()
	second := func(row []any) func(*excelize.File) error {
		return func(f *excelize.File) error {
			_, err := f.NewSheet("December")
			require.NoError(t, err)
			return f.SetSheetRow("December", "A1", &row)
		}
	}
	rows := [][]any{{"January"}, {}, headings, {"A", iban, 0.1}, {"B", iban, 0.2}, {"Total", nil, 0.30000001}}
	assert.Equal(t, "4 A @ 0.10|5 B @ 0.20", read(t, workbook(t, second([]any{"Notes"}), rows...)))
	assert.Equal(t, "4 A @ 0.10|5 B @ 0.20", read(t, workbook(t, func(f *excelize.File) error { return f.SetCellFormula(first, "C7", "SUM(C4:C5)") }, rows...)))
	assert.Contains(t, read(t, workbook(t, func(f *excelize.File) error { return f.SetRowVisible(first, 5, false) }, rows...)), "|5 B @ 0.20 !the row is hidden")
	assert.Contains(t, read(t, rawWorkbook(t, "", `<row ht="0" customHeight="1"><c/><c t="str"><v>`+iban+`</v></c><c><v>5</v></c></row>`+endOfSheet)), "!the row is hidden")
	requireFault(t, workbook(t, second(headings), rows...), `"Sheet1" and "December" each have`)
	requireFault(t, workbook(t, second(nil), rows[0]), `in the sheets "Sheet1", "December", no row has headings`)
}

func TestANumberKeepsTheWordsThatItIsShownWith(t *testing.T) {
	t.Parallel()
	for format, want := range map[string]string{`"INV-"0000`: "INV-0042", `\N\o\.\ General`: "No. 42", `000"/27"`: "042/27", `_-* 0_-`: "42", `[$-407]0`: "42"} {
		assert.Equal(t, "2 A @ 5.00 "+want, read(t, workbook(t, nil, []any{"name", "iban", "amount", "memo"}, []any{"A", iban, 5, shown{42, format}})))
	}
}

// The files have one payroll, with rich text, formulas, a merged title, a comment, a hidden sheet, a chart and dates from 1904.
func TestWorkbooksThatOtherProgramsSaved(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"libreoffice-7.4.xlsx", "xlsxwriter-3.0.xlsx"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		assert.Equal(t, "4 Zoë Müller @ 1234.56 2027-01-28|5 Bo_x0041_ Li @ 333.33 Jan 2027|6 Cy @ 0.30", read(t, string(content)), name)
	}
}

func TestAWorkbooksPartsAreFoundByTheirRelationships(t *testing.T) {
	t.Parallel()
	const strict = "http://purl.oclc.org/ooxml/officeDocument/relationships"
	row := func(cells ...string) string {
		return `<x:row><x:c t="inlineStr"><x:is><x:t>` + strings.Join(cells, `</x:t></x:is></x:c><x:c t="inlineStr"><x:is><x:t>`) + "</x:t></x:is></x:c>"
	}
	assert.Equal(t, "2 A @ 5.00 2027-01-28", read(t, zipOf(t, map[string]string{
		"_rels/.rels":                  `<R><Relationship Id="a" Type="` + strict + `/officeDocument" Target="/xl/workbook22.xml"/></R>`,
		"xl/workbook22.xml":            `<x:workbook><x:sheets><x:sheet name="Pay" r:id="a"/><x:sheet name="Macros" state="veryHidden" r:id=""/></x:sheets></x:workbook>`,
		"xl/_rels/workbook22.xml.rels": `<R><Relationship Id="a" Type="` + strict + `/worksheet" Target="s.xml"/></R>`,
		"xl/s.xml": "<x:worksheet><x:sheetData>" + row("name", "iban", "amount", "memo") + "</x:row>" +
			row("A", iban, "5") + `<x:c t="d"><x:v>2027-01-28T00:00:00</x:v></x:c></x:row></x:sheetData></x:worksheet>`,
	})))
}

func TestWhatIsNoSoundWorkbook(t *testing.T) {
	t.Parallel()
	requireFault(t, rawWorkbook(t, "", "<row/>"), "damaged")
	requireFault(t, rawWorkbook(t, "", `<row r="1"/>`+endOfSheet), "out of order")
	requireFault(t, rawWorkbook(t, "", `<row><c t="s"><v>9</v></c></row>`+endOfSheet), "refers to a text")
	requireFault(t, rawWorkbook(t, "", strings.Repeat(" ", 20<<20)), "times its own size")
	for part, cause := range map[string]string{"mimetype": ".ods", "Index/Document.iwa": "Numbers", "xl/workbook.bin": ".xlsb", "pay.csv": "no workbook"} {
		requireFault(t, zipOf(t, map[string]string{part: ""}), cause)
	}
}
