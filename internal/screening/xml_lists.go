package screening

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

func unRecord(e *element) record {
	r := record{id: e.value("REFERENCE_NUMBER"), kind: kinds[strings.ToLower(e.name)]}
	r.addSpellings(e.joined(" ", "FIRST_NAME", "SECOND_NAME", "THIRD_NAME", "FOURTH_NAME"), primary)
	for _, name := range e.all("NAME_ORIGINAL_SCRIPT") {
		r.addSpellings(name.text, primary)
	}
	for _, a := range e.all(e.name + "_ALIAS") {
		r.addSpellings(a.value("ALIAS_NAME"), aliasOfQuality(a.value("QUALITY")))
	}
	for _, b := range e.all("INDIVIDUAL_DATE_OF_BIRTH") {
		circa := strings.Contains(strings.ToLower(b.joined(" ", "TYPE_OF_DATE", "NOTE")), "approximately")
		r.addBirth(cmp.Or(b.value("DATE"), b.value("YEAR"), b.joined(" to ", "FROM_YEAR", "TO_YEAR"), b.value("NOTE")), circa)
	}
	return r
}

func euRecord(e *element) record {
	r := record{id: e.value("logicalId"), kind: kinds[strings.ToLower(e.value("subjectType", "code"))]}
	for _, name := range e.all("nameAlias") {
		// The EU does not say which name is the main one.
		rank := primary
		if strings.EqualFold(name.value("strong"), "false") {
			rank = weak
		}
		r.addSpellings(cmp.Or(name.value("wholeName"), name.joined(" ", "firstName", "middleName", "lastName")), rank)
	}
	for _, b := range e.all("birthdate") {
		date := cmp.Or(b.value("birthdate"), b.value("year"), b.joined(" to ", "yearRangeFrom", "yearRangeTo"))
		r.addBirth(date, strings.EqualFold(b.value("circa"), "true"))
	}
	return r
}

func ukRecord(e *element) record {
	r := record{id: e.value("UniqueID"), kind: kinds[strings.ToLower(e.value("IndividualEntityShip"))]}
	for _, name := range e.all("Names", "Name") {
		rank := primary
		if !strings.HasPrefix(strings.ToLower(name.value("NameType")), "primary") {
			rank = aliasOfQuality(name.value("AliasStrength"))
		}
		r.addSpellings(name.joined(" ", "Name1", "Name2", "Name3", "Name4", "Name5", "Name6"), rank)
	}
	for _, name := range e.all("NonLatinNames", "NonLatinName", "NameNonLatinScript") {
		r.addSpellings(name.text, primary)
	}
	for _, b := range e.all("IndividualDetails", "Individual", "DOBs", "DOB") {
		r.addBirth(b.text, false)
	}
	return r
}

func aliasOfQuality(quality string) rank {
	if quality = strings.ToLower(quality); strings.HasPrefix(quality, "low") || strings.HasPrefix(quality, "weak") {
		return weak
	}
	return alias
}

var (
	lastBrackets = regexp.MustCompile(`^([^(]+)\((.*)\)$`)
	asides       = regexp.MustCompile(`\([^()]*\)|[()]|original script:?`)
)

// addSpellings adds each name of a field that may hold several: "A; B", or "A (B; C)", or A with another script in brackets.
// Other brackets are part of the name, as in "Korvax (Hong Kong)".
func (r *record) addSpellings(field string, rank rank) {
	if m := lastBrackets.FindStringSubmatch(field); m != nil && (strings.Contains(m[2], ";") || hasOtherScript(m[1]) != hasOtherScript(m[2])) {
		r.addSpellings(m[1], rank)
		for name := range strings.SplitSeq(asides.ReplaceAllString(m[2], " "), ";") {
			// One word in brackets is more often a remark than a name.
			if len(strings.Fields(name)) > 1 {
				r.addName(name, rank)
			}
		}
		return
	}
	for name := range strings.SplitSeq(field, ";") {
		r.addName(name, rank)
	}
}

func hasOtherScript(text string) bool {
	return strings.ContainsFunc(text, func(c rune) bool {
		return unicode.In(c, unicode.Lu, unicode.Ll, unicode.Lo) && !unicode.Is(unicode.Latin, c)
	})
}
