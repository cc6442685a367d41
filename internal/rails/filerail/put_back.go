package filerail

import (
	"context"
	"errors"
	"io/fs"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// PutBack keeps a payment that a restored database has lost from being written again. The answer is the one that
// its send got, if any. Unless that or the memory shows it delivered, it is left for an operator to look into.
func PutBack(ctx context.Context, tx store.Tx, partner process.Partner, c config.Files, reference process.Reference, answer rail.Answer) error {
	drafts := draftsOf(c)
	// A mend may run where the folders are not. Then a worker looks, when it is next asked.
	if d, result, _, err := drafts.claims().claimant(reference); err == nil && result == draftDelivered {
		return drafts.putBack(ctx, tx, partner, reference, d)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if answer.Known() && !answer.Queued {
		_, err := tx.ExecContext(ctx, `INSERT INTO file_drafts (reference, name, state, partner) VALUES ($1, $1, 'delivered', $2)
			ON CONFLICT (reference) DO UPDATE SET state = 'delivered', transfer = '', fault = ''`, reference, partner)
		return err
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO file_drafts (reference, name, state, partner, fault) VALUES ($1, $1, 'doubted', $2, $3) ON CONFLICT DO NOTHING`,
		reference, partner, "a restore lost it, and nothing shows that it reached the outbox")
	return err
}

// recollect asks the memory of transfers that the database has in no file, and puts back the files that delivered any.
func (o *Outbox) recollect(ctx context.Context, references []process.Reference) (map[process.Reference]fate, error) {
	fates, claims, back := map[process.Reference]fate{}, o.drafts.claims(), map[draft]bool{}
	for _, reference := range references {
		d, result, _, err := claims.claimant(reference)
		if err == nil && result == draftDelivered && !back[d] {
			back[d], err = true, o.db.Write(ctx, func(tx store.Tx) error { return o.drafts.putBack(ctx, tx, o.bank.Name, reference, d) })
		}
		if err != nil {
			return nil, err
		}
		if result != draftNone {
			fates[reference] = result
		}
	}
	return fates, nil
}

// putBack stores the whole file that delivered a reference, unless that was done for another of its transfers.
func (f draftFolder) putBack(ctx context.Context, tx store.Tx, partner process.Partner, reference process.Reference, delivered draft) error {
	if known, err := store.One(ctx, tx, store.Value[bool],
		`SELECT EXISTS (SELECT 1 FROM file_drafts WHERE reference = $1 AND state = 'delivered' AND file <> '')`, reference); err != nil || known {
		return err
	}
	m, err := f.manifest(delivered)
	if err != nil {
		return err
	}
	return store.Given(m.Transfers, "reference, block, trace, day", func(t manifested) []any { return []any{t.Reference, t.Block, t.Trace, t.Day} }).Exec(ctx, tx,
		`INSERT INTO file_drafts (reference, name, state, partner, file, block, trace, day)
		SELECT reference, reference, 'delivered', $1, $2, block, trace, day FROM given WHERE TRUE
		ON CONFLICT (reference) DO UPDATE SET state = 'delivered', partner = $1, file = $2, block = excluded.block, trace = excluded.trace,
			day = excluded.day, transfer = '', fault = ''`, partner, m.File)
}
