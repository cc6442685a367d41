package store

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Addressed is a decision, and the process that it is for.
type Addressed struct {
	Reference process.Reference
	Decision  *pb.Decision
	// Batch is set if that batch carries the process.
	Batch process.Reference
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
	statuses := make(map[process.Reference]*pb.Status, len(records))
	references := make([]process.Reference, len(records))
	for i, record := range records {
		references[i] = process.ReferenceOf(record.Status)
		statuses[references[i]] = record.Status
	}
	decisions, err := AllOf(ctx, q, Keys("wanted", references), scanDecision,
		`SELECT reference, decision FROM `+Matching(q, "decisions", "reference = wanted")+` ORDER BY stamped_at`)
	for _, a := range decisions {
		statuses[a.Reference].Decisions = append(statuses[a.Reference].Decisions, a.Decision)
	}
	return err
}

// MarkDelivered notes that the workflow of this status has the decision.
func (db *DB) MarkDelivered(ctx context.Context, s *pb.Status, d *pb.Decision) error {
	return db.Exec(ctx, `UPDATE decisions SET undelivered = FALSE WHERE reference = $1 AND actor = $2 AND id = $3
		AND EXISTS (SELECT 1 FROM processes WHERE reference = $1 AND recoveries = $4)`,
		s.GetReference(), process.ActorKey(d.GetActor()), d.GetDecisionId(), s.GetRecoveries())
}

// HasUnjudged reports whether a decision is yet to be judged, and keeps new ones out until the transaction ends.
func (tx Tx) HasUnjudged(ctx context.Context, reference process.Reference) (bool, error) {
	// Accept holds this lock while it stores a decision. Only a statement that begins after the wait sees that one.
	if _, err := tx.ExecContext(ctx, `SELECT 1 FROM processes WHERE reference = $1`+tx.Locking(), reference); err != nil {
		return false, err
	}
	return One(ctx, tx, Value[bool], `SELECT EXISTS (SELECT 1 FROM decisions WHERE reference = $1 AND pending)`, reference)
}
