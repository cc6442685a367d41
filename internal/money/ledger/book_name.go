package ledger

import (
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
)

// MayBeBook reports whether a key has the form of one of the platform's books in a currency.
func MayBeBook(key Key, currency money.Currency) bool {
	first := rail.in(currency)
	return isBook(key, currency) || key.Org == first.Org && strings.HasPrefix(string(key.ID), string(first.ID)+"-")
}
