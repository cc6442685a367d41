package reconcile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

var ours = regexp.MustCompile(process.QuotedReferencePattern)

// referencesIn returns a line's own reference, and one of Sluice's that only its text has. A bank may
// have moved ours there and wrapped it, but a fee or someone's memo may quote it too.
func referencesIn(d statement.Detail) (own, quoted string) {
	own = cmp.Or(ours.FindString(strings.ToUpper(d.Reference)), process.Tidy(d.Reference, process.MaxName))
	found := slices.Compact(ours.FindAllString(strings.ToUpper(strings.ReplaceAll(d.Text, " ", "")), -1))
	for _, full := range found {
		if len(own) >= shortestStump && strings.HasPrefix(full, own) {
			return full, ""
		}
	}
	if len(found) == 1 && !strings.HasPrefix(own, "SL0") {
		quoted = found[0]
	}
	return own, quoted
}

// fingerprint begins with the day, so that a file's lines lie together in their index.
func fingerprint(day time.Time, reference, account string, amount money.Amount, more string) string {
	return fmt.Sprintf("%s %.35s %.8x", day.Format("20060102"), reference, sha256.Sum256(fmt.Appendf(nil, "%q%q%s%q", reference, account, amount, more)))
}
