package filerail

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// PutBack keeps a payment whose draft a restored database has lost from being written again. Unless it is known
// to have been delivered, it is left as one whose draft is gone, which an operator must look into.
func PutBack(ctx context.Context, tx store.Tx, reference process.Reference, delivered bool) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO file_drafts (reference, name, stub, delivered) VALUES ($1, $1, $1, $2)
		ON CONFLICT (reference) DO UPDATE SET delivered = file_drafts.delivered OR $2`, reference, delivered)
	return err
}
