package filerail

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
)

var address = regexp.MustCompile(`[\pL\pN_.-]+(/[\pL\pN_.-]+)+`)

// addressee is the one customer's account that a text names, or nobody's. "Invoice 12/2026" names none.
func (in *Inbox) addressee(ctx context.Context, text string) (process.AccountKey, error) {
	var named []process.AccountKey
	for _, word := range address.FindAllString(text, -1) {
		// It may end a sentence, and some banks write everything in capitals.
		bare := strings.TrimRight(word, ".")
		for _, spelling := range slices.Compact([]string{word, bare, strings.ToLower(bare)}) {
			key, err := process.ParseAccountKey(spelling)
			if err != nil || key.Org == process.Platform {
				continue
			}
			currency, err := in.AccountCurrency(ctx, key)
			if err != nil {
				return process.AccountKey{}, err
			}
			if currency != "" {
				named = append(named, key)
				break
			}
		}
	}
	if named = slices.Compact(named); len(named) != 1 {
		return process.AccountKey{}, nil
	}
	return named[0], nil
}
