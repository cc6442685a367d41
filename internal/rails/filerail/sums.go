package filerail

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// Sums is the one rule for which payments a lump-sum debit covers. The inbox settles by it, and a reconciliation
// matches by it. It is given the lines of one file, in their order.
type Sums struct {
	db      *store.DB
	partner process.Partner
	// had counts the nameless debits so far, and expected all of the file's, if the caller knows them.
	had, expected map[daySum]int
	// used are the payments that the file's sums have covered.
	used map[process.Reference]bool
	// days has each day that a nameless debit has had.
	days map[string][]cover
	// blocks are the ACH batches of those days.
	blocks map[string][]sentBlock
	// sent are some payments that are known to have gone to the partner.
	sent map[process.Reference]bool
}

type daySum struct {
	day    string
	amount money.Amount
}

// NewSums is for one file, and for the lines of one partner's account in it.
func NewSums(db *store.DB, partner process.Partner) *Sums {
	return &Sums{
		db: db, partner: partner, had: map[daySum]int{}, expected: map[daySum]int{}, used: map[process.Reference]bool{},
		days: map[string][]cover{}, blocks: map[string][]sentBlock{}, sent: map[process.Reference]bool{},
	}
}

// Transfers is the line's own Transfers, with a part for each payment in the place of a sum that covers it.
func (s *Sums) Transfers(ctx context.Context, of statement.Statement, line statement.Line) (parts []statement.Part, addUp bool, err error) {
	written, addUp := line.Transfers()
	if len(written) > 1 {
		if err := s.learn(ctx, debited(line)); err != nil {
			return nil, false, err
		}
	}
	if !addUp {
		return s.withAmounts(ctx, of, line, written)
	}
	for _, part := range written {
		c, err := s.coverOf(ctx, of, line, part)
		if err != nil {
			return nil, false, err
		}
		if c == nil {
			parts = append(parts, part)
		}
		for _, p := range c {
			s.used[p.reference] = true
			parts = append(parts, p.debit(part.Detail))
		}
	}
	return parts, true, s.remember(ctx, of, line, parts)
}

// coverOf is nil for a part that is no sum, or whose payments are not certain.
func (s *Sums) coverOf(ctx context.Context, of statement.Statement, line statement.Line, part statement.Part) (cover, error) {
	if part.Amount.Minor >= 0 || part.Fee || part.Reversal {
		return nil, nil
	}
	if sent, err := s.wasSent(ctx, referenceIn(part.Reference)); err != nil || sent {
		return nil, err
	}
	ids := idsIn(line, part)
	if len(ids) == 0 && len(line.Parts) == 0 {
		return s.byTotal(ctx, of, line, part.Amount)
	}
	for _, id := range ids {
		c, err := s.byID(ctx, id)
		if err == nil && !c.makes(part.Amount) {
			c, err = s.asSettled(ctx, c)
		}
		if err != nil || c.makes(part.Amount) {
			return c, err
		}
	}
	return nil, nil
}

// batchID finds the id of a file or a block, or as much of its beginning as a short field keeps.
var batchID = regexp.MustCompile(`\bSL[0-9A-V]{13,26}(-\d+)?`)

// maxIDs bounds the look-ups for one line.
const maxIDs = 8

// idsIn lists what a transfer gives that may be an id of Sluice's, the likeliest first.
func idsIn(line statement.Line, part statement.Part) []string {
	texts := []string{line.Batch, part.Order, part.Reference, part.Text, quotedIn(part.Text)}
	if len(line.Parts) > 0 {
		texts = texts[1:]
	}
	return slices.Compact(batchID.FindAllString(strings.ToUpper(strings.Join(texts, " ")), maxIDs))
}

var quotedReference = regexp.MustCompile(process.QuotedReferencePattern)

// quotedIn finds a reference in a text, where a bank may have wrapped it.
func quotedIn(text string) string {
	return quotedReference.FindString(strings.ToUpper(strings.ReplaceAll(text, " ", "")))
}

// withAmounts is for a batch that names its payments and leaves their amounts out.
func (s *Sums) withAmounts(ctx context.Context, of statement.Statement, line statement.Line, written []statement.Part) ([]statement.Part, bool, error) {
	line.Parts = slices.Clone(line.Parts)
	lacking := map[process.Reference][]int{}
	for i, part := range line.Parts {
		if part.Amount == (money.Amount{}) && line.Amount.Minor <= 0 && !part.Fee && !part.Reversal {
			reference := referenceIn(part.Order, part.Reference)
			lacking[reference] = append(lacking[reference], i)
		}
	}
	c, err := s.coverFor(ctx, slices.Collect(maps.Keys(lacking)))
	if err != nil || len(c) < len(lacking) {
		return written, false, err
	}
	for _, p := range c {
		for _, i := range lacking[p.reference] {
			line.Parts[i].Amount = p.debit(line.Parts[i].Detail).Amount
		}
	}
	parts, addUp := line.Transfers()
	if !addUp {
		return written, false, nil
	}
	return parts, true, s.remember(ctx, of, line, parts)
}

// entryName tells a debit from the others of its day and amount.
func (s *Sums) entryName(line statement.Line) string {
	return cmp.Or(line.BankReference, fmt.Sprint("#", s.had[daySum{line.Day(), line.Amount}]))
}
