package store

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Unclaim frees an id that was claimed a second time, by a database that had lost the first claim.
func (db *DB) Unclaim(ctx context.Context, s *pb.Status) error {
	return db.Exec(ctx, `DELETE FROM processes WHERE reference = $1 AND turn = 0 AND recoveries = 0`, s.GetReference())
}

// Reclaim stores a lost claim, whose workflow exists.
func (tx Tx) Reclaim(ctx context.Context, s *pb.Status) error {
	if _, err := tx.Claim(ctx, s); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE processes SET started = TRUE WHERE reference = $1`, s.GetReference())
	return err
}

// PutBack is Save for a status that the database has lost, which may be that of a later recovery.
func (tx Tx) PutBack(ctx context.Context, length HistoryLength, s *pb.Status) error {
	if _, err := tx.ExecContext(ctx, `UPDATE processes SET recoveries = $2, turn = 0 WHERE reference = $1 AND recoveries < $2`,
		s.GetReference(), s.GetRecoveries()); err != nil {
		return err
	}
	return tx.Save(ctx, length, s)
}

// Reopen is PutBack for the first status of a recovery that is yet to be started.
func (tx Tx) Reopen(ctx context.Context, s *pb.Status) error {
	if err := tx.PutBack(ctx, 0, s); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE processes SET started = FALSE WHERE reference = $1`, s.GetReference())
	return err
}
