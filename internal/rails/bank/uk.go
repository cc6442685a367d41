package bank

import (
	"errors"
	"regexp"
)

var sixDigits, eightDigits = regexp.MustCompile(`^\d{6}$`), regexp.MustCompile(`^\d{8}$`)

// ParseSortCode checks a UK sort code, typed as 60-16-13 or in any other grouping.
func ParseSortCode(typed string) (string, error) {
	if code := compact(typed); sixDigits.MatchString(code) {
		return code, nil
	}
	return "", errors.New("must have 6 digits")
}

// ParseUKAccountNumber refuses a shorter number, which may have lost a digit anywhere.
func ParseUKAccountNumber(typed string) (string, error) {
	if number := compact(typed); eightDigits.MatchString(number) {
		return number, nil
	}
	return "", errors.New("must have 8 digits with a sortCode, any leading zeros included")
}

// UKAccountIn returns the sort code and the account number within a checked IBAN, or nothing if it is not British.
func UKAccountIn(iban string) (sortCode, number string) {
	if CountryOfIBAN(iban) != "GB" {
		return "", ""
	}
	return iban[8:14], iban[14:]
}
