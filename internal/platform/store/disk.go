package store

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
)

// ErrDiskFull means that the disk of a SQLite database has too little room.
var ErrDiskFull = errors.New("the database's disk is full")

const (
	// leastRoom is the free space below which a disk counts as full.
	leastRoom = 1 << 20
	// logBytes is how far SQLite's log grows between checkpoints.
	logBytes = 10000 * 4096
)

// disk is the folder of a SQLite file.
type disk string

func (d disk) checkRoom(bytes int64) error {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(string(d), &stat); err != nil {
		return err
	}
	// A file system that has no size reports no blocks at all.
	if stat.Blocks > 0 && float64(stat.Bavail)*float64(stat.Bsize) < float64(bytes) {
		return ErrDiskFull
	}
	return nil
}

// stage takes in a whole upload before any of it enters the database, whose file never shrinks.
// It stops as soon as storing the upload would fill the disk.
func (d disk) stage(_ context.Context, _ *DB, upload io.Reader) (_ io.ReadCloser, err error) {
	file, err := os.CreateTemp(string(d), ".upload-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = file.Close()
		}
	}()
	// Without a name, not even a crash leaves it behind.
	if err := os.Remove(file.Name()); err != nil {
		return nil, err
	}
	for size, n := int64(0), int64(chunkBytes); n == chunkBytes; {
		if n, err = io.Copy(file, io.LimitReader(upload, chunkBytes)); err != nil {
			return nil, err
		}
		size += n
		if err := d.checkRoom(size + min(size, logBytes) + 2*leastRoom); err != nil {
			return nil, err
		}
	}
	_, err = file.Seek(0, io.SeekStart)
	return file, err
}
