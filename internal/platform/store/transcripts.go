package store

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Transcript reads a workflow's messages in order.
func (db *DB) Transcript(ctx context.Context, workflowID string) ([]*pb.Message, error) {
	return All(ctx, db, Proto[pb.Message], `SELECT message FROM transcripts WHERE workflow = $1 ORDER BY step, position`, workflowID)
}

// PutMessage stores a message unless its place is taken, and returns what is in that place.
func (db *DB) PutMessage(ctx context.Context, workflowID string, position int, m *pb.Message) (stored *pb.Message, err error) {
	blob, err := proto.Marshal(m)
	if err != nil {
		return nil, err
	}
	err = db.Write(ctx, func(tx Tx) error {
		stored, err = One(ctx, tx, Proto[pb.Message], `INSERT INTO transcripts (workflow, step, position, message) VALUES ($1, $2, $3, $4)
			ON CONFLICT (workflow, step, position) DO UPDATE SET step = $2 RETURNING message`, workflowID, m.GetStep(), position, blob)
		return err
	})
	return stored, err
}
