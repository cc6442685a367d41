package store

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Stranded is a batch that has ended or is unknown, and still carries open items.
type Stranded struct {
	Batch process.Reference
	// Name is ORG/ID, or the reference of a batch that is unknown.
	Name  string
	Items int
}

// StrandedItems finds the items that no workflow will ever end. Like the doctor, it runs before a deploy too.
func (db *DB) StrandedItems(ctx context.Context) ([]Stranded, error) {
	const batches = 20
	if has, err := db.hasSchema(ctx, batches); err != nil || !has {
		return nil, err
	}
	return All(ctx, db, func(row Row) (s Stranded, err error) {
		err = row.Scan(&s.Batch, &s.Name, &s.Items)
		return s, err
	}, `SELECT t.batch, COALESCE(b.org || '/' || b.id, t.batch), COUNT(*) FROM item_tallies t LEFT JOIN processes b ON b.reference = t.batch
		JOIN processes i ON i.batch = t.batch AND i.batch <> '' AND i.state = t.state AND i.carried
		WHERE t.state IN ($1, $2) AND t.items > 0 AND COALESCE(b.ended, TRUE) GROUP BY 1, 2`, int32(pb.State_STATE_RUNNING), int32(pb.State_STATE_WAITING))
}
