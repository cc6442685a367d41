package bank

import (
	"errors"
	"fmt"
	"regexp"
)

var creditorReference, purposeCode = regexp.MustCompile(`^RF\d\d[A-Z0-9]{1,21}$`), regexp.MustCompile(`^[A-Z][A-Z0-9]{3}$`)

// ParseCreditorReference checks a reference by ISO 11649, whose check digits are made as an IBAN's are.
func ParseCreditorReference(typed string) (string, error) {
	reference := compact(typed)
	if !creditorReference.MatchString(reference) {
		return "", errors.New("must be RF, two check digits and up to 21 letters or digits; any other reference belongs in the memo")
	}
	if reference[2:4] != fmt.Sprintf("%02d", 98-mod97(reference[4:]+"RF00")) {
		return "", errors.New("has wrong check digits: look for a typing error")
	}
	return reference, nil
}

// ParsePurpose checks the form of a purpose code. ISO's list of them grows every quarter.
func ParsePurpose(typed string) (string, error) {
	if code := compact(typed); purposeCode.MatchString(code) {
		return code, nil
	}
	return "", errors.New("must be one of ISO 20022's purpose codes, such as SALA or SUPP")
}
