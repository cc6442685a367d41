package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

// BuildStandingOrder builds a copy of the example of an outside kind, as its README says, and returns the program.
func BuildStandingOrder(t testing.TB) string {
	t.Helper()
	root, dir := testenv.Root(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, "examples", "standing-order"))))
	for _, args := range [][]string{{"mod", "edit", "-replace", "github.com/sluice-gateway/sluice=" + root}, {"build", "-o", "program", "."}} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	require.NoError(t, os.Symlink(SluicePath(t)+"-engine", filepath.Join(dir, "sluice-engine")))
	return filepath.Join(dir, "program")
}
