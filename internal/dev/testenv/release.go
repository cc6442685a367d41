package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var building sync.Mutex

// Release is the path of the sluice program of a released commit, with that release's engine beside it.
// Both are kept under bin/, and built only if they are not there.
func Release(t testing.TB, commit string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	root := Root(t)
	skipOn(t, runIn(t, root, "git", "cat-file", "-e", commit+"^{commit}"))

	dir := filepath.Join(root, "bin", commit)
	sluice, engine := filepath.Join(dir, "sluice"), filepath.Join(dir, "sluice-engine")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	buildOnce(t, commit, "cmd/sluice", sluice)
	buildOnce(t, commit, "cmd/sluice-engine", engine)
	return sluice
}

func buildOnce(t testing.TB, commit, command, program string) {
	t.Helper()
	if info, err := os.Lstat(program); err == nil && info.Mode().IsRegular() {
		return
	}
	source := t.TempDir()
	archive, draft := filepath.Join(source, "source.tar"), program+".draft"
	require.NoError(t, runIn(t, Root(t), "git", "archive", "--output", archive, commit))
	require.NoError(t, runIn(t, source, "tar", "-xf", archive))
	// With no paths in the objects, this build shares the checkout's cache.
	require.NoError(t, runIn(t, filepath.Join(source, command), "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", draft, "."))
	require.NoError(t, os.Rename(draft, program))
}

func runIn(t testing.TB, dir, program string, args ...string) error {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, out)
	}
	return nil
}
