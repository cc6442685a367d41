package statement

import "math/big"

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
	if !l.Pending {
		t.foreign = t.foreign || l.Amount.Currency != s.Currency
		t.booked.Add(&t.booked, big.NewInt(l.Amount.Minor))
	}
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
