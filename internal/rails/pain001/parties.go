package pain001

import (
	"cmp"
	"regexp"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// address is structured, and never has address lines.
func (s style) address(a rail.Address) *element {
	if a == (rail.Address{}) {
		return nil
	}
	return branch("PstlAdr",
		leaf("StrtNm", s.text(a.Street, 70)), leaf("BldgNb", s.text(a.Building, 16)), leaf("PstCd", s.text(a.PostalCode, 16)),
		leaf("TwnNm", s.text(a.Town, 35)), leaf("CtrySubDvsn", s.text(a.Region, 35)), leaf("Ctry", a.Country))
}

func organisation(id string) *element {
	return branch("Id", branch("OrgId", branch("Othr", leaf("Id", id))))
}

func account(iban, number string) *element {
	return branch("Id", leaf("IBAN", iban), branch("Othr", leaf("Id", number)))
}

// accountType decides an ACH entry's transaction code.
func accountType(t rail.Transfer) *element {
	switch {
	case t.Beneficiary.Savings:
		return branch("Tp", leaf("Cd", "SVGS"))
	case t.Scheme == scheme.ACH:
		return branch("Tp", leaf("Cd", "CACC"))
	default:
		return nil
	}
}

// olderBIC is BICIdentifier in version 03's schema, which has no room for some newer codes.
var olderBIC = regexp.MustCompile(`^[A-Z]{6}[A-Z2-9][A-NP-Z0-9]([A-Z0-9]{3})?$`)

// bank is nil if only an IBAN says which it is.
func (s style) bank(bic string, at scheme.Account) *element {
	code := leaf("BICFI", bic)
	if s.Version == config.Pain001V03 {
		if code = nil; olderBIC.MatchString(bic) {
			code = leaf("BIC", bic)
		}
	}
	if s.serviceLevel == "SEPA" {
		// SEPA names a bank by its BIC alone.
		return branch("FinInstnId", code)
	}
	return branch("FinInstnId", code, cmp.Or(member("USABA", at.RoutingNumber), member("GBDSC", at.SortCode)))
}

func (s style) debtorBank() *element {
	return cmp.Or(s.bank(s.Debtor.BIC, s.Debtor.At()), branch("FinInstnId", branch("Othr", leaf("Id", notProvided))))
}

func member(system, id string) *element {
	if id == "" {
		return nil
	}
	return branch("ClrSysMmbId", branch("ClrSysId", leaf("Cd", system)), leaf("MmbId", id))
}
