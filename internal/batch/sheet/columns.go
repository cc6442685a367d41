package sheet

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

const absent = -1

// bankRoles say where the money goes.
var bankRoles = []role{roleIBAN, roleRouting, roleSortCode, roleNumber, roleAccount}

// rankedRoles may have several columns, of which the best is read. Two columns for any other role are a Fault.
var rankedRoles = []role{roleName, roleFirstName, roleID, roleMemo, roleStreet, roleRegion}

// columns says which column holds what.
type columns struct {
	headings []string
	of       [roleCount]int
	// all has each role's columns, the best first.
	all     [roleCount][]int
	unknown []int
}

func meaningOf(heading string) (meaning, bool) {
	bare, _ := table.SplitUnit(heading)
	for _, folded := range []string{table.Fold(strings.ReplaceAll(heading, "#", "no")), table.Fold(bare)} {
		if m, ok := meanings[folded]; ok {
			return m, true
		}
		for _, owner := range ownerWords {
			folded = strings.TrimPrefix(folded, owner)
			if m, ok := meanings[folded]; ok && m.role <= roleID {
				return m, true
			}
		}
	}
	return meaning{}, false
}

func assign(headings []string) *columns {
	c, ranks := &columns{headings: headings}, make([]int, len(headings))
	for i, heading := range headings {
		if m, ok := meaningOf(heading); ok {
			c.all[m.role], ranks[i] = append(c.all[m.role], i), m.rank
		} else {
			c.unknown = append(c.unknown, i)
		}
	}
	for r, found := range c.all {
		slices.SortStableFunc(found, func(a, b int) int { return ranks[a] - ranks[b] })
		if c.of[r] = absent; found != nil {
			c.of[r] = found[0]
		}
	}
	return c
}

func (c *columns) has(roles ...role) bool {
	return slices.ContainsFunc(roles, func(r role) bool { return c.of[r] != absent })
}

func (c *columns) hasAmount() bool {
	return c.has(roleAmount, rolePayout, roleNet, roleWage, roleGross)
}

func (c *columns) heading(column int) string { return table.Quote(table.OneLine(c.headings[column])) }

// judgeHeadings scores a row by the headings that it has. It is complete with an amount and somewhere to send it.
func judgeHeadings(cells []string) (score int, complete bool) {
	c := assign(cells)
	if complete = c.hasAmount() && c.has(roleIBAN, roleNumber, roleAccount); complete {
		score = len(meanings)
	}
	return score + len(cells) - len(c.unknown), complete
}

func noHeadings(nearest []string) error {
	c := assign(nearest)
	lacks := `an amount, such as "amount" or "net pay"`
	if len(c.unknown) == len(nearest) {
		return faultf(`no row has headings: put a row such as "name,iban,amount" above the payments`)
	} else if c.hasAmount() {
		lacks = `a bank account, such as "iban" or "accountNumber"`
	}
	return faultf("no column is headed as %s: the headings seem to be %.200q", lacks, strings.Join(nearest, ", "))
}

// settle refuses headings that leave open who is paid or how much.
func (c *columns) settle() error {
	for r := range roleDate {
		found := c.all[r]
		if len(found) < 2 || r == roleGross || r == roleWage {
			continue
		}
		if !slices.Contains(rankedRoles, r) || r == roleName && c.heading(found[0]) == c.heading(found[1]) {
			return faultf("the columns %s and %s stand for the same thing: remove or rename one", c.heading(found[0]), c.heading(found[1]))
		}
	}
	for _, i := range c.unknown {
		words := wordsOf(c.headings[i])
		rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(newWords, word) })
		if m, ok := meaningOf(strings.Join(rest, " ")); ok && (slices.Contains(bankRoles, m.role) || m.role >= roleAmount && m.role <= roleNet) {
			return faultf("the column %s may replace another: keep only the one that counts, under its usual heading", c.heading(i))
		}
	}
	if !c.has(roleStreet, roleTown) {
		// A region or a country alone is a fact about the employee, and no address.
		for r := roleBuilding; r <= roleCountry; r++ {
			if c.has(r) && !strings.Contains(table.Fold(c.headings[c.of[r]]), "address") {
				c.of[r] = absent
			}
		}
	}
	return c.chooseAmount()
}

// chooseAmount takes net pay before a salary, and what is paid out before net pay. It never takes gross pay.
func (c *columns) chooseAmount() error {
	const fix = `head the one to pay "amount", and remove the other`
	paid, doubts := slices.Concat(c.all[roleAmount], c.all[rolePayout]), netWords
	switch {
	case c.has(rolePayout):
		doubts = nil
	case c.has(roleNet):
		// On an invoice, it is the gross amount that is paid.
		paid, doubts = append(paid, c.all[roleNet]...), vatWords
	case paid == nil && c.has(roleWage):
		paid, doubts = c.all[roleWage], slices.Concat(netWords, adjustmentWords)
	case paid == nil:
		return faultf(`the only amount is %s, which is before deductions: head the column to pay "amount"`, c.heading(c.of[roleGross]))
	}
	if len(paid) > 1 {
		return faultf("either %s or %s could be the amount: %s", c.heading(paid[0]), c.heading(paid[1]), fix)
	}
	for _, i := range c.unknown {
		if slices.ContainsFunc(wordsOf(c.headings[i]), func(word string) bool { return slices.Contains(doubts, word) }) {
			return faultf("beside %s, the column %s may not be what is to be paid: %s", c.heading(i), c.heading(paid[0]), fix)
		}
	}
	c.of[roleAmount] = paid[0]
	return nil
}

func wordsOf(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	for i, word := range words {
		words[i] = table.Fold(word)
	}
	return words
}
