package bank

import (
	"errors"
	"regexp"

	"golang.org/x/text/language"
)

// bicPattern is BICFIDec2014Identifier in ISO 20022's schemas.
var bicPattern = regexp.MustCompile(`^[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}([A-Z0-9]{3})?$`)

// ParseBIC reads a bank's code of 8 or 11 characters, in any case and with any spaces.
func ParseBIC(typed string) (string, error) {
	bic := compact(typed)
	if !bicPattern.MatchString(bic) {
		return "", errors.New("must be a BIC of 8 or 11 letters and digits, such as COBADEFFXXX")
	}
	if region, err := language.ParseRegion(CountryOfBIC(bic)); err != nil || !region.IsCountry() {
		return "", errors.New("has no country in its fifth and sixth letters")
	}
	return bic, nil
}

// CountryOfBIC is the country of a checked BIC, or empty.
func CountryOfBIC(bic string) string { return bic[min(4, len(bic)):min(6, len(bic))] }

// CountryOfIBAN is the country of a checked IBAN, or empty.
func CountryOfIBAN(iban string) string { return iban[:min(2, len(iban))] }
