package temporalclient

import (
	"context"
	"errors"
	"fmt"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/controls"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ErrIDReused means that an id belongs to a process with other content.
var ErrIDReused = errors.New("belongs to a process with other content")

// Begin claims a process's id for ever and then starts its workflow, or returns the process that the same request
// began before. admit is called only for a new one, and may refuse it.
func (e *Client) Begin(ctx context.Context, db *store.DB, asked *pb.Status, admit func() error) (record store.Record, created bool, err error) {
	if err := e.Stopped(ctx, db); err != nil {
		return record, false, err
	}
	// Looking first gives a repeated request its process, whatever has changed in the world since.
	if record, err = db.Claimant(ctx, asked); errors.Is(err, store.ErrNotFound) {
		if err := admit(); err != nil {
			return record, false, err
		}
		if err := db.Write(ctx, func(tx store.Tx) (err error) {
			created, err = controls.Claim(ctx, tx, asked)
			return err
		}); err != nil {
			return record, false, err
		}
		if created {
			return store.Record{Status: asked}, true, e.StartNew(ctx, db, asked)
		}
		record, err = db.Claimant(ctx, asked)
	}
	switch {
	case err != nil:
		return record, false, err
	case !process.SameRequest(record.Status, asked):
		return record, false, fmt.Errorf("the id %s %w", asked.GetId(), ErrIDReused)
	default:
		return record, false, e.Launch(ctx, record)
	}
}

// Launch starts the workflow of a claim. Once that is known to have existed it is never started
// again, though Temporal forgets it.
func (e *Client) Launch(ctx context.Context, record store.Record) error {
	if record.Started {
		return nil
	}
	return e.Start(ctx, record.Input())
}
