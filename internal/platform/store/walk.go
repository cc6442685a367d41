package store

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Onboarding is a record as a walk through all customers needs it.
type Onboarding struct {
	Reference     process.Reference
	Position      process.Position
	Ended, Opened bool
	// Status has no decisions, and is nil if the record is damaged.
	Status *pb.Status
}

const selectOnboardings = `SELECT reference, position, ended, state, status FROM processes WHERE `

func scanOnboarding(row Row) (o Onboarding, err error) {
	var state int32
	var blob []byte
	err = row.Scan(&o.Reference, &o.Position, &o.Ended, &state, &blob)
	o.Opened, o.Status = pb.State(state) == pb.State_STATE_COMPLETED, &pb.Status{}
	if proto.Unmarshal(blob, o.Status) != nil || o.Status.GetOnboarding() == nil {
		o.Status = nil
	}
	return o, err
}

// Onboardings reads a page of those between two positions, oldest first.
func (db *DB) Onboardings(ctx context.Context, after, before process.Position, limit int) ([]Onboarding, error) {
	// The kind is spelt as in the index processes_onboardings.
	return All(ctx, db, scanOnboarding, selectOnboardings+`kind = 2 AND position > $1 AND position < $2 ORDER BY position LIMIT $3`, after, before, limit)
}

// Onboarding reads one, or returns ErrNotFound.
func (db *DB) Onboarding(ctx context.Context, reference process.Reference) (Onboarding, error) {
	return One(ctx, db, scanOnboarding, selectOnboardings+`reference = $1`, reference)
}

// HasOrigin reports whether Sluice started a process itself, for something that a partner reported.
func (db *DB) HasOrigin(ctx context.Context, reference process.Reference) (bool, error) {
	has, err := One(ctx, db, Value[bool], `SELECT origin IS NOT NULL FROM processes WHERE reference = $1`, reference)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return has, err
}

// Ended is an SQL value for another package's query: whether the process that a column refers to has ended.
// It is NULL if there is no such process.
func Ended(column string) string {
	return `(SELECT ended FROM processes WHERE processes.reference = ` + column + `)`
}
