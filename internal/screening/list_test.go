package screening_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
)

const (
	unList = `<CONSOLIDATED_LIST dateGenerated="2026-02-27T00:00:09.554Z"><INDIVIDUALS><INDIVIDUAL>
<VERSIONNUM>1</VERSIONNUM><FIRST_NAME>INGRID</FIRST_NAME><SECOND_NAME>HALVORSEN</SECOND_NAME><REFERENCE_NUMBER>XXi.001 </REFERENCE_NUMBER>
<COMMENTS1>Lives abroad.</COMMENTS1>
<INDIVIDUAL_ALIAS><QUALITY>Good</QUALITY><ALIAS_NAME>Runa Tveitan; Sunniva Brekkhus</ALIAS_NAME></INDIVIDUAL_ALIAS>
<INDIVIDUAL_ALIAS><QUALITY>Low</QUALITY><ALIAS_NAME>Mama Inga</ALIAS_NAME></INDIVIDUAL_ALIAS>
<INDIVIDUAL_ALIAS><QUALITY>Low</QUALITY><ALIAS_NAME>Solveig Marit Oddsdottir</ALIAS_NAME></INDIVIDUAL_ALIAS>
<INDIVIDUAL_DATE_OF_BIRTH><TYPE_OF_DATE>BETWEEN</TYPE_OF_DATE><FROM_YEAR>1960</FROM_YEAR><TO_YEAR>1962</TO_YEAR></INDIVIDUAL_DATE_OF_BIRTH>
</INDIVIDUAL></INDIVIDUALS></CONSOLIDATED_LIST>`
	euList = `<?xml version="1.0" encoding="UTF-8"?>
<export xmlns="http://eu.europa.ec/fpi/fsd/export" generationDate="2026-03-01T00:30:00.000+01:00"><sanctionEntity logicalId="13">
<subjectType code="person"/><nameAlias wholeName="Marek Vondrášek" strong="true" logicalId="17"/><nameAlias wholeName="Big Marek" strong="false"/>
<birthdate birthdate="1971-04-02" year="1971"/><birthdate year="1972" circa="true"/><birthdate city="Brno"/>
</sanctionEntity></export>`
	ukList = `<Designations><DateGenerated>02/03/2026</DateGenerated><Designation><UniqueID>RUS0001</UniqueID><Names><Name/>
<Name><Name6>DROZDENKO</Name6><Name1>Pavel</Name1><NameType>Primary name</NameType></Name>
<Name><Name6>Falcon</Name6><NameType>ALias</NameType><AliasStrength>Low quality a.k.a</AliasStrength></Name></Names>
<NonLatinNames><NonLatinName><NameNonLatinScript>Григорий Ястребов</NameNonLatinScript></NonLatinName></NonLatinNames>
<IndividualEntityShip>Individual</IndividualEntityShip>
<IndividualDetails><Individual><DOBs><DOB>dd/mm/1945</DOB><DOB>dd/05/1946</DOB><DOB>07/10/1947</DOB></DOBs></Individual></IndividualDetails>
</Designation></Designations>`
)

func faultyFiles(list *screening.List) (faulty []string) {
	for _, f := range list.State().Faults {
		faulty = append(faulty, f.File)
	}
	return faulty
}

func bestHit(t *testing.T, list *screening.List, name string) screening.Hit {
	t.Helper()
	hits := screen(t, list, name).Hits
	require.NotEmpty(t, hits, name)
	return hits[0]
}

func remarked(remarks string) string {
	return `3,"OKONKWO, Tobias",individual` + strings.Repeat(",-0- ", 8) + `,"` + remarks + "\"\r\n"
}

func TestListsAreKnownByTheirContent(t *testing.T) {
	t.Parallel()
	dir := files{"a": unList, "sdn.csv": euList, "c.txt": ukList, "d.xml": twoRows, "e": alias, "export.xml": "<export/>", ".hidden": ""}.writeTo(t, t.TempDir())
	written := time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)
	require.NoError(t, os.Chtimes(filepath.Join(dir, "e"), written, written))
	list := open(t, dir)
	for name, want := range map[string]string{
		"Bellamy Marine":            "OFAC SDN 2 ",
		"Sunniva Brekkhus":          "UN un:XXi.001 1960 to 1962",
		"Oddsdóttir, Solveig Marit": "UN un:XXi.001 1960 to 1962",
		"Marek Vondrasek":           "EU eu:13 1971-04-02, circa 1972",
		"Григорий Ястребов":         "UK uk:RUS0001 1945, 1946-05, 1947-10-07",
	} {
		hit := bestHit(t, list, name)
		assert.Equal(t, want, hit.List+" "+hit.ID+" "+strings.Join(hit.BirthDates, ", "))
	}
	for _, weak := range []string{"Mama Inga", "Big Marek", "Falcon", "Solveig Oddsdottir"} {
		assert.Empty(t, screen(t, list, weak).Hits, weak)
	}
	assert.Equal(t, []string{"export.xml"}, faultyFiles(list))
	result, err := list.Screen(t.Context(), nil)
	require.NoError(t, err)
	assert.Regexp(t, `^OFAC SDN 2026-01-05 \(file time\), UN 2026-02-27, EU 2026-03-01, UK 2026-03-02 sha256:\w{16}$`, result.ListVersion)
}

func TestThePublishedFilesAreReadTogether(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, from := range []string{fullDir(t), testenv.Data(t, "ofac", "consolidated"), testenv.Data(t, "un")} {
		published, err := os.ReadDir(from)
		require.NoError(t, err)
		for _, file := range published {
			require.NoError(t, os.Symlink(filepath.Join(from, file.Name()), filepath.Join(dir, "new-"+file.Name())))
		}
	}
	list := open(t, dir)
	assert.Empty(t, list.State().Faults)
	for name, want := range map[string]string{
		"Nicolas Maduro Moros": "OFAC SDN", "Jamileh Abdullah Al-Shanti": "OFAC consolidated", "華信船務(香港)有限公司": "UN",
	} {
		assert.Equal(t, want, bestHit(t, list, name).List, name)
	}
	assert.True(t, finds(t, list, "Eric Badege", "un:CDi.001"))
	assert.True(t, finds(t, open(t, testenv.Data(t, "ofac", "consolidated")), "Ismaeel Haniyya", "9639"))
}

func TestAnEntryOnBothOfOFACsListsIsOneHit(t *testing.T) {
	t.Parallel()
	list := open(t, files{"a.csv": strings.Replace(firstRow, "-0- ,-0- ", "-0- ,NS-PLC", 1), "b.csv": twoRows}.writeTo(t, t.TempDir()))
	assert.Len(t, list.State().Lists, 2)
	hits := screen(t, list, "Korvax Shipping").Hits
	require.Len(t, hits, 1)
	assert.Equal(t, "OFAC SDN", hits[0].List)
}

func TestTwoEditionsAreBothScreenedAndTheOlderIsNamed(t *testing.T) {
	t.Parallel()
	older := strings.NewReplacer("2026-03-01", "2025-03-01", "Marek Vondrášek", "Zdenek Hrabal", `"13"`, `"14"`).Replace(euList)
	list := open(t, files{"a.xml": euList, "b.xml": older}.writeTo(t, t.TempDir()))
	assert.True(t, finds(t, list, "Marek Vondrasek", "eu:13"))
	assert.True(t, finds(t, list, "Zdenek Hrabal", "eu:14"))
	assert.Equal(t, []string{"b.xml"}, faultyFiles(list))
	assert.Contains(t, list.State().Version, "EU 2026-03-01")
}

func TestAnEntrysVersionFollowsWhatIsSaidOfItAlone(t *testing.T) {
	t.Parallel()
	version := func(name string, f files) string {
		return bestHit(t, open(t, f.writeTo(t, t.TempDir())), name).EntryVersion
	}
	ofac := func(f files) string { return version("Tobias Okonkwo", f) }
	first := ofac(files{"sdn.csv": remarked("POB Jos.")})
	assert.Equal(t, first, ofac(files{"sdn.csv": twoRows + strings.ReplaceAll(remarked("POB Jos."), "-0- ", ""), "alt.csv": alias}))
	assert.NotEqual(t, first, ofac(files{"sdn.csv": remarked("POB Aba.")}))
	assert.NotEqual(t, first, ofac(files{"sdn.csv": remarked("POB Jos."), "alt.csv": "3,1,aka,Toby Konko,-0-\n"}))

	un := func(changes ...string) string {
		return version("Ingrid Halvorsen", files{"un.xml": strings.NewReplacer(changes...).Replace(unList)})
	}
	assert.Equal(t, un(), un("2026-02-27", "2026-03-27", "><", ">\r\n  <", "NUM>1", "NUM>2", "<COMMENTS1>", "<GENDER/><COMMENTS1>"))
	assert.NotEqual(t, un(), un("abroad", "at home"))
	assert.NotEqual(t, un(), un("1962", "1963"))
}

func TestABirthDateLowersOnlyAHitThatItClearlyContradicts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		remarks, given string
		lowered        bool
	}{
		{"DOB 03 Nov 1962.", "1990-11-03", true},
		{"DOB 1962; POB Jos.", "1965", true},
		{"DOB Nov 1962", "1950", true},
		{"DOB 01 Jan 1961 to 31 Dec 1962", "1970", true},
		{"DOB 03 Nov 1962", "1962-03-11", false},
		{"DOB 03 Nov 1962", "1964-01-01", false},
		{"DOB 03 Nov 1962", "", false},
		{"DOB 1950 to 1970", "1960", false},
		{"DOB 1962; alt. DOB 1990", "1990-01-01", false},
		{"DOB circa 1962", "1970", false},
		{"DOB 1341", "1962", false},
		{"POB Jos.", "1990", false},
	} {
		list := open(t, files{"sdn.csv": remarked(c.remarks)}.writeTo(t, t.TempDir()))
		result, err := list.Screen(t.Context(), []process.Screenable{
			{Sort: process.Prose, Text: "rent"}, {Sort: process.Name, Text: "Tobias Okonkwo", BirthDate: c.given},
		})
		require.NoError(t, err)
		require.Len(t, result.Hits, 1, c)
		hit := result.Hits[0]
		assert.Equal(t, 1, hit.Text)
		assert.Equal(t, c.lowered, hit.Score < 0.9, c)
		assert.Equal(t, c.lowered, strings.Contains(hit.Why, "birth date"), c)
	}
}
