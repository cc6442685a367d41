package store

import (
	"context"
	"log/slog"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/search"
)

const (
	// SegmentSize balances what every search reads: the whole queue, and a page of each segment.
	SegmentSize    = 4096
	packEvery      = time.Second
	searchBackfill = "search"
)

// index makes records findable, by one row in the queue.
func index(ctx context.Context, tx Tx, records []*pb.Status) error {
	metadata, err := batchMetadata(ctx, tx, records)
	if err != nil || len(records) == 0 {
		return err
	}
	inherited := map[string][]string{}
	for batch, pairs := range metadata {
		inherited[batch] = search.MetadataTerms(pairs)
	}
	documents := make([]search.Document, len(records))
	for i, s := range records {
		documents[i] = search.Describe(s, inherited[s.GetInBatch().GetReference()])
	}
	tx.Queue(Do(`INSERT INTO search_queue (id, records, lines) VALUES ($1, $2, $3)`, process.NewReference(), len(records), search.Lines(documents)))
	return nil
}

// KeepIndex indexes the records that are older than the index, and packs the queue, until ctx ends. Any number of programs can share the work.
func (db *DB) KeepIndex(ctx context.Context, log *slog.Logger) {
	go Backfill{Name: searchBackfill, Fill: index}.Run(ctx, db, log)
	for ctx.Err() == nil {
		if err := db.PackIndex(ctx, SegmentSize); err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, "packing the search index failed, and will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(packEvery):
		}
	}
}

// PackIndex moves the queue into segments of about size records, until fewer are left.
func (db *DB) PackIndex(ctx context.Context, size int) error {
	for {
		// The number is read first. Whoever else packs these rows takes it, so they are packed once.
		var number, queued int
		err := db.QueryRowContext(ctx, `SELECT (SELECT COALESCE(MAX(number), 0) + 1 FROM search_segments), COALESCE(SUM(records), 0) FROM search_queue`).Scan(&number, &queued)
		if err != nil || queued < size {
			return err
		}
		if err := db.packSegment(ctx, number, size); err != nil {
			return err
		}
	}
}

func (db *DB) packSegment(ctx context.Context, number, size int) error {
	ids, err := All(ctx, db, Value[string], `SELECT id FROM (SELECT id, SUM(records) OVER (ORDER BY id) - records AS earlier
		FROM (SELECT id, records FROM search_queue ORDER BY id LIMIT $1) AS head) AS counted WHERE earlier < $2`, size, size)
	if err != nil {
		return err
	}
	var documents []search.Document
	queued, err := AllOf(ctx, db, Keys("wanted", ids), Value[string], `SELECT lines FROM given CROSS JOIN search_queue WHERE id = wanted`)
	for _, lines := range queued {
		documents = append(documents, search.ReadLines(lines)...)
	}
	if err != nil || len(documents) == 0 {
		return err
	}
	segment := search.Pack(documents)
	return db.Write(ctx, func(tx Tx) error {
		mine, err := tx.Changed(ctx, `INSERT INTO search_segments (number, records, newest, oldest) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			number, len(documents), segment.Newest, segment.Oldest)
		if err != nil || !mine {
			return err
		}
		pages := Given(segment.Pages, "key, data", func(p search.Page) []any { return []any{[]byte(p.Key), p.Data} })
		if err := pages.Exec(ctx, tx, `INSERT INTO search_pages (segment, key, data) SELECT $1, key, data FROM given`, number); err != nil {
			return err
		}
		return Keys("packed", ids).Exec(ctx, tx, `DELETE FROM search_queue WHERE id IN (SELECT packed FROM given)`)
	})
}
