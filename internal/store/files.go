package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

const chunkBytes = 512 << 10

// FileHash is a stored file's SHA-256, in hexadecimal.
type FileHash string

// PutFile stores a file, unless it is there already. An error of the reader is returned as it is.
func (db *DB) PutFile(ctx context.Context, r io.Reader) (hash FileHash, size int64, err error) {
	upload, digest := process.NewReference(), sha256.New()
	for number := 0; err == nil; number++ {
		var chunk []byte
		if chunk, err = io.ReadAll(io.LimitReader(io.TeeReader(r, digest), chunkBytes)); err != nil || len(chunk) == 0 {
			break
		}
		size += int64(len(chunk))
		err = db.Exec(ctx, `INSERT INTO file_chunks (upload, number, data) VALUES ($1, $2, $3)`, upload, number, chunk)
	}
	if hash = FileHash(hex.EncodeToString(digest.Sum(nil))); err == nil {
		err = db.Exec(ctx, `INSERT INTO files (hash, upload) VALUES ($1, $2) ON CONFLICT DO NOTHING`, hash, upload)
	}
	// This drops a second copy, and what a crash or a failure has left of other uploads.
	return hash, size, cmp.Or(err, db.Exec(ctx, `DELETE FROM file_chunks WHERE (upload = $1 OR upload < $2) AND upload NOT IN (SELECT upload FROM files)`,
		upload, process.FirstReferenceAt(time.Now().Add(-24*time.Hour))))
}

// OpenFile reads a stored file a chunk at a time, or returns ErrNotFound.
func (db *DB) OpenFile(ctx context.Context, hash FileHash) (io.ReadCloser, error) {
	upload, err := One(ctx, db, Value[string], `SELECT upload FROM files WHERE hash = $1`, hash)
	number := -1
	return io.NopCloser(&ChunkReader{Next: func() ([]byte, error) {
		number++
		chunk, err := One(ctx, db, Value[[]byte], `SELECT data FROM file_chunks WHERE upload = $1 AND number = $2`, upload, number)
		if errors.Is(err, ErrNotFound) {
			err = io.EOF
		}
		return chunk, err
	}}), err
}

// ChunkReader reads what Next gives, until that fails.
type ChunkReader struct {
	Next func() ([]byte, error)

	rest bytes.Reader
	err  error
}

func (c *ChunkReader) Read(p []byte) (int, error) {
	for c.rest.Len() == 0 {
		if c.err != nil {
			return 0, c.err
		}
		var chunk []byte
		chunk, c.err = c.Next()
		c.rest.Reset(chunk)
	}
	return c.rest.Read(p)
}
