package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	chunkBytes    = 512 << 10
	longestUpload = time.Hour
)

// FileHash is a stored file's SHA-256, in hexadecimal.
type FileHash string

// putFile stores a file, unless it is there already, and in the same transaction lets own say whose it is.
func (db *DB) putFile(ctx context.Context, r io.Reader, own func(context.Context, Tx, FileHash, int64) error) (hash FileHash, size int64, err error) {
	staged, err := db.speaks.stage(ctx, db, until{ctx, r})
	if err != nil {
		return "", 0, err
	}
	defer staged.Close()
	// A write that was cancelled halfway could still land after the tidying.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestUpload)
	defer cancel()
	upload := process.NewReference()
	hash, size, err = db.putChunks(ctx, upload, staged)
	if err == nil {
		err = db.Write(ctx, func(tx Tx) error {
			if _, err := tx.ExecContext(ctx, `INSERT INTO files (hash, upload) VALUES ($1, $2) ON CONFLICT DO NOTHING`, hash, upload); err != nil {
				return err
			}
			return own(ctx, tx, hash, size)
		})
	}
	return hash, size, errors.Join(err, db.tidyChunks(ctx, upload, err != nil))
}

// until reads until its context ends.
type until struct {
	ctx context.Context
	io.Reader
}

func (u until) Read(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.Reader.Read(p)
}

func (db *DB) putChunks(ctx context.Context, upload process.Reference, r io.Reader) (hash FileHash, size int64, err error) {
	digest := sha256.New()
	for number := 0; ; number++ {
		chunk, err := io.ReadAll(io.LimitReader(io.TeeReader(r, digest), chunkBytes))
		if err != nil {
			return "", 0, err
		} else if len(chunk) == 0 {
			break
		}
		size += int64(len(chunk))
		if err := db.Exec(ctx, `INSERT INTO file_chunks (upload, number, data) VALUES ($1, $2, $3)`, upload, number, chunk); err != nil {
			return "", 0, err
		}
	}
	return FileHash(hex.EncodeToString(digest.Sum(nil))), size, nil
}

// tidyChunks drops an upload that failed or is a second copy, and what a crash has left of others.
func (db *DB) tidyChunks(ctx context.Context, upload process.Reference, failed bool) error {
	err := db.Exec(ctx, `DELETE FROM file_chunks WHERE (upload = $1 OR upload < $2) AND upload NOT IN (SELECT upload FROM files)`,
		upload, process.FirstReferenceAt(time.Now().Add(-2*longestUpload)))
	if err != nil || !failed {
		return err
	}
	return db.Reclaim(ctx, "file_chunks")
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
