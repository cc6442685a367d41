// Package bank checks the numbers that identify bank accounts.
package bank

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// layouts gives each country's part of an IBAN as runs of digits (n), letters (a) or either (c).
var layouts = parseLayouts(
	// SWIFT's IBAN registry.
	`AD:8n12c AE:19n AL:8n16c AT:16n AZ:4a20c BA:16n BE:12n BG:4a6n8c BH:4a14c BI:23n BR:23n1a1c BY:4c4n16c
	CH:5n12c CR:18n CY:8n16c CZ:20n DE:18n DJ:23n DK:14n DO:4c20n EE:16n EG:25n ES:20n FI:14n FK:2a12n FO:14n
	FR:10n11c2n GB:4a14n GE:2a16n GI:4a15c GL:14n GR:7n16c GT:24c HN:4a20n HR:17n HU:24n IE:4a14n IL:19n
	IQ:4a15n IS:22n IT:1a10n12c JO:4a4n18c KW:4a22c KZ:3n13c LB:4n20c LC:4a24c LI:5n12c LT:16n LU:3n13c
	LV:4a13c LY:21n MC:10n11c2n MD:20c ME:18n MK:3n10c2n MN:16n MR:23n MT:4a5n18c MU:4a19n3a NI:4a20n NL:4a10n
	NO:11n OM:3n16c PK:4a16c PL:24n PS:4a21c PT:21n QA:4a21c RO:4a16c RS:18n RU:14n15c SA:2n18c SC:4a20n3a
	SD:14n SE:20n SI:15n SK:20n SM:1a10n12c SO:19n ST:21n SV:4a20n TL:19n TN:20n TR:6n16c UA:6n19c VA:18n
	VG:4a16n XK:16n YE:4a4n18c ` +
		// Countries whose banks issue IBANs outside the registry.
		`AO:21n BF:2c22n BJ:2c22n CF:23n CG:23n CI:2c22n CM:23n CV:21n DZ:22n GA:23n GQ:23n GW:2c19n IR:22n
	KM:23n MA:24n MG:23n ML:2c22n MZ:21n NE:2c22n SN:2c22n TD:23n TG:2c22n`)

// parseLayouts spells each layout out, one letter for each character that follows the country code.
func parseLayouts(table string) map[string]string {
	runs := regexp.MustCompile(`(\d+)([nac])`)
	spelled := map[string]string{}
	for _, row := range strings.Fields(table) {
		layout := "nn"
		for _, run := range runs.FindAllStringSubmatch(row, -1) {
			length, _ := strconv.Atoi(run[1])
			layout += strings.Repeat(run[2], length)
		}
		spelled[row[:2]] = layout
	}
	return spelled
}

// ParseIBAN returns the electronic form of an IBAN typed with any spacing or letter case.
func ParseIBAN(typed string) (string, error) {
	iban := strings.TrimPrefix(compact(typed), "IBAN")
	if len(iban) < 2 || !alphanumeric.MatchString(iban) {
		return "", errors.New("is not an IBAN, which is a country code followed by digits and letters")
	}
	country, rest := iban[:2], iban[2:]
	layout, ok := layouts[country]
	if !ok {
		return "", fmt.Errorf("begins with %s, which is not a country that has IBANs", country)
	}
	if len(rest) != len(layout) {
		return "", fmt.Errorf("has %d characters, and an IBAN of %s has %d", len(iban), country, len(layout)+2)
	}
	for i, char := range rest {
		switch digit := unicode.IsDigit(char); {
		case layout[i] == 'n' && !digit:
			return "", fmt.Errorf("must have a digit at position %d", i+3)
		case layout[i] == 'a' && digit:
			return "", fmt.Errorf("must have a letter at position %d", i+3)
		}
	}
	// Computing the digits also refuses 00, 01 and 99, which pass the usual "remainder is 1" test.
	if rest[:2] != fmt.Sprintf("%02d", 98-mod97(rest[2:]+country+"00")) {
		return "", errors.New("has wrong check digits: look for a typing error")
	}
	return iban, nil
}

func mod97(text string) (remainder int) {
	for _, char := range text {
		if unicode.IsDigit(char) {
			remainder = (remainder*10 + int(char-'0')) % 97
		} else {
			remainder = (remainder*100 + int(char-'A') + 10) % 97
		}
	}
	return remainder
}

var alphanumeric = regexp.MustCompile(`^[A-Z0-9]+$`)

// compact drops what people put between groups of digits, and the invisible marks that come along with pasted ones.
func compact(typed string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsSpace(char) || unicode.In(char, unicode.Dash, unicode.Cf) {
			return -1
		}
		return unicode.ToUpper(char)
	}, typed)
}
