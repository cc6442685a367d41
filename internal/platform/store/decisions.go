package store

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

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
		`SELECT reference, decision FROM given CROSS JOIN decisions WHERE reference = wanted ORDER BY stamped_at`)
	for _, a := range decisions {
		statuses[a.Reference].Decisions = append(statuses[a.Reference].Decisions, a.Decision)
	}
	return err
}

// The errors of Accept. Neither has changed anything, so the transaction may go on.
var (
	ErrIDReused = errors.New("the decision's id was used with other content")
	ErrNoRoom   = errors.New("the process takes no more decisions")
)

// Accept is how every decision comes in. It stamps and stores one under the record's lock, and returns the record
// with it. A decision that was accepted before comes back as it stands. One that is pending has yet to be signalled.
func (tx Tx) Accept(ctx context.Context, reference process.Reference, d *pb.Decision) (Record, *pb.Decision, error) {
	record, err := tx.Lock(ctx, reference)
	if err != nil {
		return record, d, err
	}
	if known := process.Find(record.Status, d); known != nil {
		if !process.SameDecision(known, d) {
			return record, d, ErrIDReused
		}
		return record, known, nil
	}
	d.Reference, d.Time, d.Outcome = string(reference), timestamppb.Now(), process.Pending
	if !process.HasRoomFor(record.Status, d) {
		return record, d, ErrNoRoom
	}
	record.Decisions = append(record.Decisions, d)
	return record, d, tx.Keep(ctx, record, d)
}

// Keep stores a pending decision of a locked record. An ended process has no workflow to judge it, so that is done here.
func (tx Tx) Keep(ctx context.Context, record Record, d *pb.Decision) error {
	if process.Ended(record.Status) {
		d.Outcome, d.Refusal = process.Judge(record.Status, d)
	}
	if err := tx.PutDecisions(ctx, []Addressed{{process.ReferenceOf(record.Status), d, process.Carrier(record.Status)}}); err != nil {
		return err
	}
	if d.GetChange() != nil {
		if err := tx.announce(ctx, record.Status); err != nil {
			return err
		}
	}
	return tx.ClaimCases(ctx, record.Status)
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
	if _, err := tx.ExecContext(ctx, `UPDATE processes SET turn = turn WHERE reference = $1`, reference); err != nil {
		return false, err
	}
	return One(ctx, tx, Value[bool], `SELECT EXISTS (SELECT 1 FROM decisions WHERE reference = $1 AND pending)`, reference)
}
