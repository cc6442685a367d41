package filerail

import (
	"context"
	"maps"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// wholeID completes an id that a short field has cut, if only one file or payment of the partner's begins so.
func wholeID(ctx context.Context, db *store.DB, partner process.Partner, id string) (string, error) {
	if sluiceReference.MatchString(id) {
		return id, nil
	}
	// No reference has a letter after V.
	found, err := store.All(ctx, db, store.Value[string], `SELECT DISTINCT file FROM file_drafts WHERE partner = $1 AND file > '' AND file > $2 AND file < $3 LIMIT 2`, partner, id, id+"W")
	if err != nil {
		return id, err
	}
	sent, err := transfer.SentBetween(ctx, db, partner, id, id+"W", 2)
	for _, reference := range sent {
		if !slices.Contains(found, string(reference)) {
			found = append(found, string(reference))
		}
	}
	if len(found) != 1 {
		return id, err
	}
	return found[0], err
}

type sentBlock struct {
	file, id string
	// number is an ACH batch's.
	number int64
	// member is any of its payments.
	member process.Reference
}

// blocksDue lists the blocks with an execution date, of the files that the bank may have.
func blocksDue(ctx context.Context, db *store.DB, partner process.Partner, day string) ([]sentBlock, error) {
	return store.All(ctx, db, func(row store.Row) (b sentBlock, err error) {
		err = row.Scan(&b.file, &b.id, &b.number, &b.member)
		return b, err
	}, `SELECT file, block, MIN(block_number), MIN(reference) FROM file_drafts WHERE partner = $1 AND day = $2 AND file > ''
		GROUP BY file, block ORDER BY MIN(trace)`, partner, day)
}

// debited are the references in a line's debits.
func debited(line statement.Line) (references []process.Reference) {
	parts, _ := line.Transfers()
	for _, part := range parts {
		if isDebit(part, line) && !part.Fee {
			references = append(references, referenceIn(part.Reference))
		}
	}
	return references
}

// learn asks in sets which of some payments were sent, so that wasSent need not ask for each.
func (s *Sums) learn(ctx context.Context, references []process.Reference) error {
	for some := range slices.Chunk(slices.DeleteFunc(references, func(r process.Reference) bool { return s.sent[r] || r == "" }), atOnce) {
		sent, err := transfer.AllSentTo(ctx, s.db, s.partner, some)
		if err != nil {
			return err
		}
		maps.Copy(s.sent, sent)
	}
	return nil
}

func (s *Sums) wasSent(ctx context.Context, reference process.Reference) (bool, error) {
	if s.sent[reference] || s.used[reference] {
		return true, nil
	}
	sent, err := sentAmong(ctx, s.db, s.partner, []process.Reference{reference})
	return sent[reference], err
}

func blockOf(ctx context.Context, db *store.DB, reference process.Reference) (string, error) {
	return store.One(ctx, db, store.Value[string], `SELECT block FROM file_drafts WHERE reference = $1`, reference)
}
