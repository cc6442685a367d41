package storetest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Disk is a small file system of a test's own.
type Disk struct {
	Dir string
	t   testing.TB
}

// NewDisk mounts one, which takes root. Only CI insists on it.
func NewDisk(t testing.TB, megabytes int) Disk {
	t.Helper()
	// PostgreSQL's user could not reach into t.TempDir.
	dir, err := os.MkdirTemp("", "sluice-disk-") //nolint:usetesting // see above
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.Remove(dir) })
	out, err := exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", fmt.Sprintf("size=%dm", megabytes), "tmpfs", dir).CombinedOutput()
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s: %s", err, out)
	}
	require.NoError(t, err, string(out))
	t.Cleanup(func() { _ = exec.Command("umount", "--lazy", dir).Run() }) //nolint:noctx // the test's context has ended
	return Disk{Dir: dir, t: t}
}

// Location names an empty database on the disk. PostgreSQL keeps its log elsewhere.
func (d Disk) Location() string {
	d.t.Helper()
	if postgres == nil {
		return filepath.Join(d.Dir, "sluice.db")
	}
	if owner := postgres.owner; owner != nil {
		require.NoError(d.t, os.Chown(d.Dir, int(owner.Uid), int(owner.Gid)))
	}
	name := fmt.Sprintf("%q", filepath.Base(d.Dir))
	require.NoError(d.t, postgres.exec(d.t.Context(), fmt.Sprintf(`CREATE TABLESPACE %s LOCATION '%s'`, name, d.Dir)))
	require.NoError(d.t, postgres.exec(d.t.Context(), fmt.Sprintf(`CREATE DATABASE %[1]s TABLESPACE %[1]s`, name)))
	// A checkpoint that missed the disk would stop the whole server.
	d.t.Cleanup(func() {
		require.NoError(d.t, postgres.exec(context.Background(), fmt.Sprintf(`DROP DATABASE %s (FORCE)`, name)))
	})
	return postgres.url(filepath.Base(d.Dir))
}

// Free is the room that is left, in bytes.
func (d Disk) Free() float64 {
	d.t.Helper()
	var stat syscall.Statfs_t
	require.NoError(d.t, syscall.Statfs(d.Dir, &stat))
	return float64(stat.Bavail) * float64(stat.Bsize)
}

// Fill takes all the room, until empty is called.
func (d Disk) Fill() (empty func()) {
	d.t.Helper()
	filler := filepath.Join(d.Dir, "filler")
	err := os.WriteFile(filler, make([]byte, int(d.Free())+1<<20), 0o600)
	require.ErrorIs(d.t, err, syscall.ENOSPC)
	return func() { require.NoError(d.t, os.Remove(filler)) }
}
