package bank

import (
	"errors"
	"regexp"
)

var nineDigits = regexp.MustCompile(`^\d{9}$`)

// ParseRoutingNumber checks an ABA routing number.
func ParseRoutingNumber(typed string) (string, error) {
	number := compact(typed)
	if !nineDigits.MatchString(number) {
		return "", errors.New("must have 9 digits")
	}
	sum := 0
	for i, digit := range number {
		sum += int(digit-'0') * [...]int{3, 7, 1}[i%3]
	}
	if sum == 0 || sum%10 != 0 {
		return "", errors.New("has a wrong check digit: look for a typing error")
	}
	return number, nil
}

// ParseAccountNumber checks a US account number, for which ACH has 17 characters.
func ParseAccountNumber(typed string) (string, error) {
	number := compact(typed)
	if len(number) > 17 || !alphanumeric.MatchString(number) {
		return "", errors.New("must have 1 to 17 digits or letters")
	}
	return number, nil
}
