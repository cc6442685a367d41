package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// The digits of what has a fixed length.
const (
	routingDigits   = 9
	sortCodeDigits  = 6
	ukAccountDigits = 8
	anyLength       = 0
)

const retype = "format the column as text, and enter it again"

var (
	ibanLike = regexp.MustCompile(`^[A-Za-z]{2}\d\d[ -]?[A-Za-z\d][A-Za-z\d -]{10}`)
	// calculated is digits that a spreadsheet has taken for a quantity.
	calculated = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d+$|^\d[.,]\d+[Ee]\d+$|^\d+[.,]0+$`)

	accountTypes = map[string]pb.AccountType{
		"checking": pb.AccountType_ACCOUNT_TYPE_CHECKING, "accounttypechecking": pb.AccountType_ACCOUNT_TYPE_CHECKING,
		"chk": pb.AccountType_ACCOUNT_TYPE_CHECKING, "c": pb.AccountType_ACCOUNT_TYPE_CHECKING,
		"savings": pb.AccountType_ACCOUNT_TYPE_SAVINGS, "accounttypesavings": pb.AccountType_ACCOUNT_TYPE_SAVINGS,
		"saving": pb.AccountType_ACCOUNT_TYPE_SAVINGS, "sav": pb.AccountType_ACCOUNT_TYPE_SAVINGS, "s": pb.AccountType_ACCOUNT_TYPE_SAVINGS,
	}
)

func (d *draft) beneficiary() *pb.Beneficiary {
	b := &pb.Beneficiary{
		Name: joinName(d.text), Iban: d.digits(roleIBAN, anyLength), Bic: d.text(roleBIC),
		RoutingNumber: d.digits(roleRouting, routingDigits), SortCode: d.digits(roleSortCode, sortCodeDigits),
		AccountType: choice(d, roleAccountType, accountTypes, "checking or savings"),
	}
	d.account(b, roleNumber)
	d.account(b, roleAccount)
	var parts [roleCountry - roleStreet + 1]string
	for i := range parts {
		parts[i] = d.text(roleStreet + role(i))
	}
	if cmp.Or(parts[:]...) != "" {
		b.Address = &pb.Address{Street: parts[0], Building: parts[1], PostalCode: parts[2], Town: parts[3], Region: parts[4], Country: parts[5]}
	}
	return b
}

func (r *reader) name(l *line) string {
	return joinName(func(of role) string { return r.cell(l, of).text })
}

// joinName knows that "Name" beside "Vorname" is the last name, and "Nombre" beside "Apellidos" the first.
func joinName(text func(role) string) string {
	name, first, last := text(roleName), text(roleFirstName), text(roleLastName)
	switch {
	case name == "" || table.AllDigits(name) && first+last != "":
		return table.OneLine(first, text(roleMiddleName), last)
	case (first == "") == (last == ""), slices.Contains(wordsOf(name), table.Fold(strings.Fields(first + last + " -")[0])):
		return name
	case first != "":
		return table.OneLine(first, text(roleMiddleName), name)
	}
	return table.OneLine(name, text(roleMiddleName), last)
}

// account reads a column whose meaning depends on its value, and on the rest of the row.
func (d *draft) account(b *pb.Beneficiary, of role) {
	c := d.cell(d.line, of)
	if c.text == "" && c.flaw == "" {
		return
	}
	into, length := &b.AccountNumber, anyLength
	switch {
	case b.GetSortCode() != "":
		length = ukAccountDigits
	case b.GetRoutingNumber() != "":
	case ibanLike.MatchString(c.text):
		into = &b.Iban
	case of == roleAccount && b.GetIban()+b.GetAccountNumber() != "":
		d.refuse(d.columns.of[of], "%s names a second account for the payee: remove the column if it is the account that pays", table.Quote(c.text))
		return
	case of == roleAccount:
		into = &b.Account
	}
	if value := d.digits(of, length); *into == "" {
		*into = value
	} else if table.Fold(value) != table.Fold(*into) {
		d.refuse(d.columns.of[of], "%s is not the account that another column names, %s", table.Quote(value), table.Quote(*into))
	}
}

// digits reads what identifies a bank or an account, and refuses it if a spreadsheet may have changed it.
func (d *draft) digits(of role, length int) string {
	// An apostrophe keeps a spreadsheet from making a number of what follows.
	text, column := strings.TrimPrefix(d.text(of), "'"), d.columns.of[of]
	switch format := d.cell(d.line, of).format; {
	case text == "" || text == "-":
		return ""
	case strings.ContainsAny(text, ".,+") && calculated.MatchString(text), format != nil && !table.AllDigits(text):
		d.refuse(column, "a spreadsheet has turned this into %s, and digits may be lost: %s", table.Quote(text), retype)
	case len(text) < length && table.AllDigits(text):
		d.refuse(column, "%s has %d digits and needs %d, so a spreadsheet may have dropped its leading zeros: %s", table.Quote(text), len(text), length, retype)
	case format != nil && len(strings.TrimLeft(text, "0")) > exactDigits:
		d.refuse(column, "%s is stored as a number, which keeps only %d digits: %s", table.Quote(text), exactDigits, retype)
	case format != nil && length == anyLength && len(text) > format.zeros:
		d.refuse(column, "%s is stored as a number, so leading zeros may be lost: %s", table.Quote(text), retype)
	}
	return text
}
