package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Addressed is a decision, and the process that it is for.
type Addressed struct {
	Reference process.Reference
	Decision  *pb.Decision
}

func scanDecision(row Row) (Addressed, error) {
	a := Addressed{Decision: &pb.Decision{}}
	var blob []byte
	if err := row.Scan(&a.Reference, &blob); err != nil {
		return Addressed{}, err
	}
	return a, proto.Unmarshal(blob, a.Decision)
}

func attachDecisions(ctx context.Context, q Querier, records ...Record) error {
	if len(records) == 0 {
		return nil
	}
	var args arguments
	statuses := make(map[process.Reference]*pb.Status, len(records))
	references := make([]process.Reference, len(records))
	for i, record := range records {
		references[i] = process.ReferenceOf(record.Status)
		statuses[references[i]] = record.Status
	}
	query := `SELECT reference, decision FROM decisions WHERE reference IN ` + list(&args, references) + ` ORDER BY stamped_at`
	decisions, err := All(ctx, q, scanDecision, query, args...)
	for _, a := range decisions {
		statuses[a.Reference].Decisions = append(statuses[a.Reference].Decisions, a.Decision)
	}
	return err
}

// PutDecision stores a decision, or its new outcome.
func (tx Tx) PutDecision(ctx context.Context, reference process.Reference, d *pb.Decision) error {
	blob, err := proto.Marshal(d)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO decisions (reference, actor, id, stamped_at, pending, undelivered, decision) VALUES ($1, $2, $3, $4, $5, $5, $6)
		ON CONFLICT (reference, actor, id) DO UPDATE SET pending = $5, undelivered = $5, decision = $6`,
		reference, process.ActorKey(d.GetActor()), d.GetDecisionId(), d.GetTime().AsTime().UnixMicro(), d.GetOutcome() == process.Pending, blob)
	return err
}

// Undelivered lists decisions stamped before a time that may never have reached the engine.
func (db *DB) Undelivered(ctx context.Context, before time.Time, limit int) ([]Addressed, error) {
	return All(ctx, db, scanDecision, `SELECT reference, decision FROM decisions WHERE undelivered AND stamped_at < $1
		ORDER BY stamped_at LIMIT $2`, before.UnixMicro(), limit)
}

// MarkDelivered notes that the workflow of this status has the decision.
func (db *DB) MarkDelivered(ctx context.Context, s *pb.Status, d *pb.Decision) error {
	return db.Exec(ctx, `UPDATE decisions SET undelivered = FALSE WHERE reference = $1 AND actor = $2 AND id = $3
		AND EXISTS (SELECT 1 FROM processes WHERE reference = $1 AND recoveries = $4)`,
		s.GetReference(), process.ActorKey(d.GetActor()), d.GetDecisionId(), s.GetRecoveries())
}
