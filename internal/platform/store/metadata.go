package store

import (
	"context"
	"maps"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// batchMetadata reads the metadata of the batches that some of these are items of, by reference. An item stores none of its own.
func batchMetadata(ctx context.Context, q Querier, records []*pb.Status) (map[string]map[string]string, error) {
	metadata := map[string]map[string]string{}
	for _, s := range records {
		if s.GetInBatch() != nil {
			metadata[s.GetInBatch().GetReference()] = nil
		}
	}
	batches, err := AllOf(ctx, q, Keys("wanted", slices.Collect(maps.Keys(metadata))), scanEntry, selectGiven)
	for _, batch := range batches {
		metadata[batch.GetReference()] = batch.GetMetadata()
	}
	return metadata, err
}

// Inherit gives the items among some statuses their batch's metadata. Those are then for showing, and not to be saved.
func (db *DB) Inherit(ctx context.Context, statuses ...*pb.Status) error {
	metadata, err := batchMetadata(ctx, db, statuses)
	for _, s := range statuses {
		if s.GetInBatch() != nil {
			s.Metadata = metadata[s.GetInBatch().GetReference()]
		}
	}
	return err
}
