package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// accountLike is enough digits for a bank account.
var accountLike = regexp.MustCompile(`\d(?: ?\d){7}`)

// isOther is true of blank rows, notes, repeated headings and totals. Any other row is a payment, good or bad.
func (r *reader) isOther(l *line, amount money.Amount, unreadable error) (bool, error) {
	given := r.cell(l, roleAmount)
	if unreadable != nil && given.text != "" {
		if _, isHeadings := judgeHeadings(l.texts()); isHeadings {
			if table.Fold(strings.Join(l.texts(), "")) != table.Fold(strings.Join(r.grid.headings, "")) {
				return false, faultf("row %d has other headings than row %d: a file holds one table", l.number, r.grid.number)
			}
			return true, nil
		}
	}
	if r.hasBankDetails(l) {
		return false, nil
	}
	words, labelled := 0, false
	for i, c := range l.cells {
		if i != r.columns.of[roleAmount] && strings.ContainsFunc(c.text, isLetter) && !r.namesCurrency(c.text) {
			words, labelled = words+1, labelled || isTotalLabel(c.text)
		}
	}
	if given.format != nil {
		amount, unreadable = given.format.amount(given.text, r.currency, sumNoise)
	}
	switch {
	case labelled && r.isPayeeCalledTotal(l):
		return false, nil
	case table.IsBlankAmount(given.text) || given.flaw == flawUncalculated:
		return labelled || r.isNote(l), nil
	case labelled && unreadable != nil && !r.sums.unknown:
		return false, faultf("the total in row %d cannot be checked: %v", l.number, unreadable)
	case labelled:
		return true, r.sums.check(l.number, amount)
	case words == 0 && unreadable == nil && r.cell(l, roleID).text == "" && r.payments > 0 && r.sums.agree(amount):
		return true, r.sums.check(l.number, amount)
	}
	return false, nil
}

func isLetter(r rune) bool { return r >= 'A' && r != '_' }

func isTotalLabel(text string) bool {
	words := wordsOf(text)
	return len(words) > 0 && (slices.Contains(totalWords, words[0]) || slices.Contains(totalWords, words[len(words)-1]))
}

// isPayeeCalledTotal is true of a row such as Total Energies' that lacks its bank details, but has an id or a memo.
func (r *reader) isPayeeCalledTotal(l *line) bool {
	name, more := r.cell(l, roleName).text, r.cell(l, roleID).text+r.cell(l, roleMemo).text
	return len(wordsOf(name)) > 1 && more != "" && isTotalLabel(name) && !slices.Contains(totalWords, table.Fold(name))
}

// hasBankDetails passes over a total's label, or its count of rows, in a bank column.
func (r *reader) hasBankDetails(l *line) bool {
	if r.cell(l, roleRouting).text+r.cell(l, roleSortCode).text != "" && r.cell(l, roleNumber).text+r.cell(l, roleAccount).text != "" {
		return true
	}
	return slices.ContainsFunc(bankRoles, func(of role) bool {
		text := r.cell(l, of).text
		switch {
		case table.IsBlankAmount(text):
			return false
		case table.AllDigits(text):
			return len(text) > len("999999")
		case len(text) > 2 && table.AllDigits(text[2:3]): // An IBAN, and so most rows.
			return true
		}
		return !isTotalLabel(text) && r.cell(l, roleAmount).text != ""
	})
}

func (r *reader) hasAccountNumber(l *line) bool {
	return slices.ContainsFunc(bankRoles, func(of role) bool { return accountLike.MatchString(r.cell(l, of).text) })
}

// isNote judges a row with no amount and no bank details. A name right below a payment is someone who was to be paid.
func (r *reader) isNote(l *line) bool {
	filled := slices.DeleteFunc(l.texts(), func(text string) bool { return text == "" || text == "-" })
	switch text := strings.Join(filled, "|"); {
	case len(filled) == 0:
		return true
	case accountLike.MatchString(text):
		return false
	case r.name(l) == "", strings.Contains(filled[0], ":"), strings.ContainsAny(text[:1], "#*-="):
		return true
	}
	return len(filled) == 1 && l.number > r.lastPayment+1
}

// maxSubtotals is how many subtotals back a total of subtotals may reach.
const maxSubtotals = 1000

// sums checks the file's totals against its rows.
type sums struct {
	all  money.Amount
	rows int
	// earlier is what all was at each of the last totals.
	earlier []int64
	// unknown is set once a bad row has had no amount that counts. The batch is refused for that row anyway.
	unknown bool
	// top is a total that stands above the rows, in the row topNumber.
	top       money.Amount
	topNumber int
}

func (s *sums) add(amount money.Amount, known bool) {
	s.rows++
	if s.unknown = s.unknown || !known || max(s.all.Minor, -s.all.Minor) > money.MaxMinor; !s.unknown {
		s.all = money.Amount{Minor: s.all.Minor + amount.Minor, Currency: amount.Currency}
	}
}

// agree is true of the sum of all rows so far, or of those since an earlier total.
func (s *sums) agree(total money.Amount) bool {
	return s.unknown || total.Minor == s.all.Minor || slices.Contains(s.earlier, s.all.Minor-total.Minor)
}

func (s *sums) check(number int, total money.Amount) error {
	if s.rows == 0 {
		s.top, s.topNumber = total, number
		return nil
	}
	if !s.agree(total) {
		return s.disagreement(number, total)
	}
	s.earlier = append(s.earlier[max(0, len(s.earlier)-maxSubtotals):], s.all.Minor)
	return nil
}

func (s *sums) finish() error {
	if s.topNumber != 0 && !s.unknown && s.top != s.all {
		return s.disagreement(s.topNumber, s.top)
	}
	return nil
}

func (s *sums) disagreement(number int, total money.Amount) error {
	return faultf("row %d gives a total of %s, but the rows add up to %s: look for a row that is missing or has changed, "+
		"or give row %[1]d bank details if it is a payment", number, total, s.all)
}
