// Package testenv finds what tests need from outside Go. What is missing skips a test, except in CI.
package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root is the top of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "buf.yaml")); err == nil {
			return dir
		}
	}
	require.FailNow(t, "the test runs outside the checkout")
	return ""
}

// Data is a path in the public test data, which lies beside the checkout.
func Data(t testing.TB, path ...string) string {
	t.Helper()
	file := filepath.Join(Root(t), "..", "shared", "data", filepath.Join(path...))
	_, err := os.Stat(file)
	skipOn(t, err)
	return file
}

// Program is the path of an installed program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	skipOn(t, err)
	return path
}

// NodeFile is the content of a file of the npm packages that .ci/run installs.
func NodeFile(t testing.TB, path string) string {
	t.Helper()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	content, err := os.ReadFile(filepath.Join(cache, "sluice-ci", "npm", "node_modules", path))
	skipOn(t, err)
	return string(content)
}

func skipOn(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
}
