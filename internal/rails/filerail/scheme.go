package filerail

import (
	scheme_ "github.com/sluice-gateway/sluice/internal/rails/scheme"

	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mozillazg/go-unidecode"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// Limits on text, in characters: the schemas' own, and SEPA's for a name.
const (
	maxText     = 140
	maxSEPAName = 70
)

// scheme is what a payment's route asks of a file, beyond the schema.
type scheme struct {
	serviceLevel, charges string
	maxName               int
	basicLatin            bool
}

func schemeOf(c config.Files, t rail.Transfer) scheme {
	if t.Amount.Currency == "EUR" && inSEPA(c.Debtor.IBAN) && inSEPA(t.Beneficiary.IBAN) {
		return scheme{serviceLevel: "SEPA", charges: "SLEV", maxName: maxSEPAName, basicLatin: c.Letters() == scheme_.BasicLatin}
	}
	return scheme{charges: "SHAR", maxName: maxText, basicLatin: c.Letters() == scheme_.BasicLatin}
}

var sepaCountries = strings.Fields(`AD AL AT BE BG CH CY CZ DE DK EE ES FI FR GB GI GR HR HU IE IS IT LI LT LU LV
	MC MD ME MK MT NL NO PL PT RO RS SE SI SK SM VA`)

func inSEPA(iban string) bool { return len(iban) > 2 && slices.Contains(sepaCountries, iban[:2]) }

var beyondBasicLatin = regexp.MustCompile(`[^A-Za-z0-9/?:().,'+ -]`)

func (s scheme) text(text string, limit int) string {
	if s.basicLatin {
		text = beyondBasicLatin.ReplaceAllString(strings.ReplaceAll(unidecode.Unidecode(text), "&", "+"), " ")
	}
	return strings.TrimSpace(process.Tidy(text, limit))
}

// name is never empty, though some scripts have no Latin spelling.
func (s scheme) name(name string) string { return cmp.Or(s.text(name, s.maxName), notProvided) }
