package reconcile

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// lumps puts payments in the place of the sums that cover them, by the rule that the inbox settles by.
type lumps struct {
	// shared are the ids of the files with several payments.
	shared map[string]bool
	sums   map[process.Partner]*filerail.Sums
}

func (r Run) lumps(ctx context.Context) (l lumps, err error) {
	l.sums = map[process.Partner]*filerail.Sums{}
	for partner := range r.Banks.Debtors {
		l.sums[partner] = filerail.NewSums(r.DB, partner)
	}
	if len(l.sums) > 0 {
		l.shared, err = filerail.SharedIDs(ctx, r.DB)
	}
	return l, err
}

// transfers splits an entry as the ledger has it. ofSum has the references that the entry itself does not give.
func (l *loader) transfers(s statement.Statement, entry statement.Line) (parts []statement.Part, ofSum map[string]bool, err error) {
	if err := l.offerReturns(entry); err != nil {
		return nil, nil, err
	}
	parts, addUp, err := l.bookings.Transfers(l.ctx, entry)
	if err != nil {
		return nil, nil, err
	}
	for _, partner := range l.mayHaveSummed(entry, parts) {
		covered, coveredAddUp, err := l.sums[partner].Transfers(l.ctx, s, entry)
		if err != nil {
			return nil, nil, err
		}
		if ofSum = newIn(covered, parts); coveredAddUp && (len(ofSum) > 0 || !addUp) {
			return covered, ofSum, nil
		}
	}
	if !addUp {
		parts = []statement.Part{entry.Whole()}
	}
	return parts, nil, nil
}

// mayHaveSummed lists the partners whose payments an entry may cover. It spares an ordinary debit any look-up.
func (l *loader) mayHaveSummed(entry statement.Line, parts []statement.Part) []process.Partner {
	if len(l.sums) == 0 || !l.ours || entry.Amount.Minor >= 0 {
		return nil
	}
	if len(entry.Parts) == 0 && l.namesPayment(parts[0].Detail) {
		return nil
	}
	if l.account != "" {
		return l.partners
	}
	// With no account to go by, only a file's id says whose sum it is.
	ids := ours.FindAllString(strings.ToUpper(entry.Batch+" "+entry.Reference+" "+entry.Text), -1)
	if slices.ContainsFunc(ids, func(id string) bool { return l.shared[id] }) {
		return slices.Sorted(maps.Keys(l.sums))
	}
	return nil
}

var wholeReference = regexp.MustCompile("^" + process.ReferencePattern + "$")

func (l *loader) namesPayment(d statement.Detail) bool {
	own := d.Reference
	if !wholeReference.MatchString(own) {
		own, _ = referencesIn(d)
	}
	return wholeReference.MatchString(own) && !l.shared[own]
}

// offerReturns is for a credit that may be a day's ACH returns in one sum.
func (l *loader) offerReturns(entry statement.Line) error {
	if entry.Amount.Currency != "USD" || entry.Amount.Minor <= 0 || len(entry.Parts) > 0 || entry.Fee || l.namesPayment(entry.Detail) {
		return nil
	}
	return l.unclaimed.Offer(l.ctx, l.partners, entry)
}

func newIn(parts, written []statement.Part) map[string]bool {
	references := map[string]bool{}
	for _, p := range parts {
		references[p.Reference] = true
	}
	for _, p := range written {
		delete(references, p.Reference)
	}
	return references
}

// sumMark stands before the bank's reference for a sum, in the line of each payment that it covers.
const sumMark = "sum "

// oneEntry reports whether two of the bank's references may be for one debit. Another format may give none,
// and a sum's says nothing of those that a notification gives its parts.
func oneEntry(a, b string) bool {
	return a == b || a == "" || b == "" || a == sumMark || b == sumMark || strings.HasPrefix(a, sumMark) != strings.HasPrefix(b, sumMark)
}
