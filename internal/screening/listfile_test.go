package screening_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/screening"
)

const (
	mark  = "\x1a"
	alias = "2,9,\"aka\",\"BELLAMY MARINE\",-0- \r\n"
)

var (
	firstRow = sdnRow(1, "KORVAX SHIPPING", "-0- ")
	twoRows  = firstRow + sdnRow(2, "MÜLLER FREIGHT", "-0- ")
)

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	for form, f := range map[string]files{
		"OFAC's own":      {"SDN.CSV": twoRows + mark, "ALT.CSV": alias + mark},
		"a BOM":           {"sdn.csv": "\ufeff" + twoRows},
		"no last newline": {"sdn.csv": strings.TrimSpace(twoRows)},
		"semicolons":      {"sdn.csv": strings.ReplaceAll(twoRows, ",", ";")},
		"CR":              {"sdn.csv": strings.ReplaceAll(twoRows, "\n", "")},
		"tabs":            {"sdn.csv": strings.ReplaceAll(twoRows, ",", "\t")},
		"blank rows":      {"sdn.csv": strings.ReplaceAll(twoRows, "\r\n", "\n\n,,,\n")},
		"a title":         {"sdn.csv": "The list, July\nent_num,SDN_Name,SDN_Type,a,b,c,d,e,f,g,h,Remarks\n" + twoRows},
		"a quoted mark":   {"sdn.csv": twoRows + `"` + mark + `",""` + "\r\n"},
		"the mark's row":  {"sdn.csv": twoRows + mark + ",,,,,,,,,,,\r\n"},
	} {
		list := open(t, f.writeTo(t, t.TempDir()))
		assert.True(t, finds(t, list, "Korvax Shipping", "1"), form)
		assert.True(t, finds(t, list, "Muller Freight", "2"), form)
	}
	assert.True(t, finds(t, open(t, testenv.Data(t, "ofac", "tiny")), "Elvis Logan Morey", "10278"))
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	for cause, f := range map[string]files{
		"their entries (sdn.csv": {"alt.csv": alias},
		"has no sanctions list, such as OFAC's sdn.csv; notes.txt: not read": {"notes.txt": "none"},
		"un.xml: truncated":       {"sdn.csv": twoRows, "un.xml": unList[:len(unList)-30]},
		"uk.xml: empty":           {"uk.xml": "<Designations/>"},
		"<Designation> has no id": {"uk.xml": "<Designations><Designation/></Designations>"},
		"nested more than 64":     {"uk.xml": "<Designations><Designation>" + strings.Repeat("<a>", 100)},
		"sdn.csv: empty":          {"sdn.csv": ""},
		"alt.csv: empty":          {"sdn.csv": twoRows, "alt.csv": mark},
		"no row begins":           {"sdn.csv": "<html>\n</html>\n"},
		"line 3 does not begin":   {"sdn.csv": twoRows + "oops\n"},
		"line 1 does not begin":   {"sdn.csv": "#REF!" + twoRows},
		"line 3 has no name":      {"sdn.csv": twoRows + sdnRow(3, "-0- ", "-0- ")},
		"line 3 is not UTF-8":     {"sdn.csv": twoRows + sdnRow(3, "M\xdcLLER", "-0- ")},
		"longer than 1000":        {"sdn.csv": sdnRow(3, strings.Repeat("a", 1001), "-0- ")},
		"line 3: a single element, field or row is longer than 1 MiB": {"sdn.csv": twoRows + `3,"` + strings.Repeat("a\n", 1<<20)},
		"more than 100000 cells":      {"sdn.csv": twoRows + strings.Repeat(",", 100_001)},
		"more than 200000 records":    {"sdn.csv": strings.Repeat("1,a,,,,,,,,,,\n", 200_001)},
		"after its end mark":          {"sdn.csv": twoRows + mark + twoRows},
		"lacks the entries of 1 alia": {"sdn.csv": firstRow, "alt.csv": alias + mark},
	} {
		_, err := screening.OpenList(f.writeTo(t, t.TempDir()))
		assert.ErrorContains(t, err, cause)
	}
}

func TestACutInMidRowIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for end := len(firstRow) + 1; end < len(strings.TrimSpace(twoRows)); end++ {
		_, err := screening.OpenList(files{"sdn.csv": twoRows[:end]}.writeTo(t, dir))
		assert.ErrorContains(t, err, "truncated", twoRows[:end])
	}
}

func TestOneOfOFACsFilesCutAtARowsEndIsRefusedAtStart(t *testing.T) {
	t.Parallel()
	for _, cut := range []string{"sdn.csv", "alt.csv"} {
		f := files{"sdn.csv": readFile(t, fullDir(t)+"/sdn.csv"), "alt.csv": readFile(t, fullDir(t)+"/alt.csv")}
		f[cut] = f[cut][:strings.LastIndex(f[cut][:len(f[cut])-1000], "\n")+1]
		_, err := screening.OpenList(f.writeTo(t, t.TempDir()))
		assert.ErrorContains(t, err, "truncated", cut)
	}
}

func TestTheVersionFollowsTheContentOfBothFiles(t *testing.T) {
	t.Parallel()
	version := func(f files) string { return screen(t, open(t, f.writeTo(t, t.TempDir())), "Ada").ListVersion }
	plain := version(files{"sdn.csv": twoRows})
	assert.Equal(t, plain, version(files{"SDN.CSV": twoRows}))
	assert.NotEqual(t, plain, version(files{"sdn.csv": firstRow}))
	require.NotEqual(t, plain, version(files{"sdn.csv": twoRows, "alt.csv": alias}))
}
