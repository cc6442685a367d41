package statement

import (
	"fmt"
	"math/big"

	"github.com/sluice-gateway/sluice/internal/money"
)

// Tally sums one statement's lines. Its zero value is ready to use.
type Tally struct {
	Lines int
	// booked cannot overflow, however many large lines there are.
	booked  big.Int
	foreign bool
}

// Add counts a line.
func (t *Tally) Add(s Statement, l Line) {
	t.Lines++
	switch {
	case l.Pending:
	case l.Amount.Currency != s.Currency:
		t.foreign = true
	default:
		t.booked.Add(&t.booked, big.NewInt(l.Amount.Minor))
	}
}

// Reached is where the booked lines in its currency lead a statement that has an opening balance,
// if that fits an amount.
func (t *Tally) Reached(s Statement) (reached money.Amount, fits bool) {
	sum := new(big.Int).Add(&t.booked, big.NewInt(s.Opening.Minor))
	if sum.CmpAbs(big.NewInt(money.MaxMinor)) > 0 {
		return money.Amount{}, false
	}
	return money.Amount{Minor: sum.Int64(), Currency: s.Currency}, true
}

// AddsUp tells whether the booked lines lead from the opening to the closing balance, if the statement has both.
// Amounts in several currencies never do.
func (t *Tally) AddsUp(s Statement) (addsUp, known bool) {
	if s.Opening == nil || s.Closing == nil {
		return false, false
	}
	oneCurrency := !t.foreign && s.Opening.Currency == s.Currency && s.Closing.Currency == s.Currency
	return oneCurrency && t.booked.Cmp(big.NewInt(s.Closing.Minor-s.Opening.Minor)) == 0, true
}

// Flaw says how a statement contradicts itself, or is empty.
func (t *Tally) Flaw(s Statement) string {
	if addsUp, known := t.AddsUp(s); s.Discrepancy != "" || addsUp || !known {
		return s.Discrepancy
	}
	made := "more than an amount can be"
	if reached, fits := t.Reached(s); fits {
		made = reached.String()
	}
	return fmt.Sprintf("the opening balance of %s and the lines make %s, and the closing balance is %s", s.Opening, made, s.Closing)
}

// Discredits reports whether a flaw shows that the lines cannot be believed. Several currencies have no sum,
// and an interim report need not list all that its balances hold. A page of an MT940 must.
func (t *Tally) Discredits(s Statement) bool {
	return s.Discrepancy != "" || t.Flaw(s) != "" && !t.foreign && (!s.Partial || s.Message == MT940)
}
