package console

import (
	"maps"
	"slices"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// severalReview is the page that confirms a decision on several payments.
type severalReview struct {
	Form         form
	To           string
	Open, Closed []*pick
	Limit        int
}

// Count is how many payments are decided.
func (r severalReview) Count() string { return display.Count(int32(len(r.Open)), "payment") }

// Warned is how many of them have a warning.
func (r severalReview) Warned() (n int32) {
	for _, p := range r.Open {
		if len(p.Warnings()) > 0 {
			n++
		}
	}
	return n
}

// Totals has one for each currency.
func (r severalReview) Totals() (totals []string) {
	sums, counts := map[money.Currency]int64{}, map[money.Currency]int32{}
	for _, p := range r.Open {
		amount := money.Of(process.KindOf(p.Status).Sought(p.Status).Amount)
		// Each account can hold the largest amount, so a sum may be larger than any.
		sums[amount.Currency] = min(sums[amount.Currency]+amount.Minor, money.MaxMinor+1)
		counts[amount.Currency]++
	}
	for _, currency := range slices.Sorted(maps.Keys(sums)) {
		total := display.Amount(money.Amount{Minor: min(sums[currency], money.MaxMinor), Currency: currency}.Proto())
		if sums[currency] > money.MaxMinor {
			total = "Over " + total
		}
		totals = append(totals, total+" in "+display.Count(counts[currency], "payment"))
	}
	return totals
}

func (v *visit) severalPage() error {
	_, refusal := v.takeUp(severalPath, v.addressed)
	return v.showSeveral(refusal)
}

func (v *visit) showSeveral(refusal error) error {
	picks, err := v.picked()
	if err != nil {
		return err
	}
	r := severalReview{Limit: maxTogether, Form: form{ID: newID("console"), Fields: []field{
		{Name: "comment", Label: "Comment", Hint: "It goes with each decision.", Type: process.TextArea},
	}}}
	for _, p := range picks {
		if p.Said = v.obstacle(p); p.Said == "" {
			r.Open = append(r.Open, p)
		} else {
			r.Closed = append(r.Closed, p)
		}
	}
	r.To = withValues(severalPath, queryOf(r.Open))
	if fill(r.Form.Fields, v.r.PostForm); refusal != nil {
		r.Form.blame(refusal)
	}
	return v.show("several", screen{Title: "Decide several payments", Code: r.Form.code(), Body: r, Here: "/"})
}
