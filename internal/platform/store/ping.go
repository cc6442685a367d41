package store

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// probeEvery bounds the writes that anyone can cause by asking for readiness.
const probeEvery = time.Second

type lastProbe struct {
	sync.Mutex
	at  time.Time
	err error
}

// Ping reports whether the database answers now, and had room for a write within the last second.
func (db *DB) Ping(ctx context.Context) error {
	if _, err := One(ctx, db, Value[int], `SELECT 1`); err != nil {
		return err
	}
	db.probed.Lock()
	defer db.probed.Unlock()
	if time.Since(db.probed.at) < probeEvery {
		return db.probed.err
	}
	err := db.speaks.probe(ctx, db)
	if err != nil {
		err = fmt.Errorf("the database takes no writes: %w", err)
	}
	// That one caller gave up says nothing to the next.
	if ctx.Err() == nil {
		db.probed.at, db.probed.err = time.Now(), err
	}
	return err
}
