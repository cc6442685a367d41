package payees

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/search"
)

// longestName is in characters. One character can unfold to eighteen, and PostgreSQL refuses a key of some 2,700 bytes.
const longestName = 400

// folded is a name without its case, accents, punctuation, spacing and word order. It is stored, so it must not change.
func folded(name string) string {
	words := search.Folded(name)
	slices.Sort(words)
	return fmt.Sprintf("%.*s", longestName, strings.Join(words, " "))
}
