package filerail

import (
	"context"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// toldEntry is a debit as one format of the bank's names it.
type toldEntry struct {
	format statement.Message
	name   string
}

// remembered gives the payments of the earlier debits that have a line's day and amount.
func (s *Sums) remembered(ctx context.Context, line statement.Line) (map[toldEntry]cover, error) {
	known := map[toldEntry]cover{}
	_, err := store.All(ctx, s.db, func(row store.Row) (p covered, err error) {
		var entry toldEntry
		err = row.Scan(&entry.format, &entry.name, &p.reference, &p.amount.Currency, &p.amount.Minor)
		known[entry] = append(known[entry], p)
		return p, err
	}, `SELECT format, entry, reference, currency, minor FROM covered_payments WHERE partner = $1 AND day = $2 AND total = $3`,
		s.partner, line.Day(), line.Amount.Minor)
	for _, c := range known {
		c.sorted()
	}
	return known, err
}

// remember stores the payments of a debit, for a file that gives only its sum. The first word on an entry stands.
func (s *Sums) remember(ctx context.Context, of statement.Statement, line statement.Line, parts []statement.Part) error {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p statement.Part) bool {
		return p.Amount.Minor >= 0 || p.Reversal || !sluiceReference.MatchString(string(referenceIn(p.Reference)))
	})
	if len(parts) == 0 || len(parts) == 1 && parts[0].Reference == line.Reference {
		return nil
	}
	return s.db.Write(ctx, func(tx store.Tx) error {
		known, err := store.One(ctx, tx, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM covered_payments
			WHERE partner = $1 AND day = $2 AND total = $3 AND format = $4 AND entry = $5)`, s.partner, line.Day(), line.Amount.Minor, of.Message, s.entryName(line))
		if err != nil || known {
			return err
		}
		return store.Given(parts, "reference, currency, minor", func(p statement.Part) []any {
			return []any{referenceIn(p.Reference), p.Amount.Currency, -p.Amount.Minor}
		}).Exec(ctx, tx, `INSERT INTO covered_payments (partner, day, total, format, entry, reference, currency, minor)
			SELECT $1, $2, $3, $4, $5, reference, currency, minor FROM given WHERE TRUE ON CONFLICT DO NOTHING`,
			s.partner, line.Day(), line.Amount.Minor, of.Message, s.entryName(line))
	})
}
