package money

import (
	"encoding/json"
	"fmt"
)

// wire reads a value that is quoted or bare, and never through a float.
type wire struct {
	Value    json.Number `json:"value"`
	Currency string      `json:"currency"`
}

// MarshalJSON writes {"value": "125.50", "currency": "EUR"}, and null for the zero Amount.
func (a Amount) MarshalJSON() ([]byte, error) {
	if a == (Amount{}) {
		return []byte("null"), nil
	}
	return fmt.Appendf(nil, `{"value":%q,"currency":%q}`, a.Value(), a.Currency), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (a *Amount) UnmarshalJSON(data []byte) error {
	var w *wire
	if err := json.Unmarshal(data, &w); err != nil {
		return fmt.Errorf("amount: %w", err)
	}
	if w == nil {
		return nil
	}
	currency, err := ParseCurrency(w.Currency)
	if err != nil {
		return fmt.Errorf("amount.currency: %w", err)
	}
	if *a, err = currency.ParseSigned(w.Value.String()); err != nil {
		return fmt.Errorf("amount.value: %w", err)
	}
	return nil
}
