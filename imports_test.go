package sluice_test

import (
	"errors"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/sluice-gateway/sluice/"

// imports lists what a package's own code imports.
// It reads the files itself, since go test's cache cannot see what go list reads.
func imports(t *testing.T, dir string) []string {
	t.Helper()
	pkg, err := build.ImportDir(dir, 0)
	if _, empty := errors.AsType[*build.NoGoError](err); !empty {
		require.NoError(t, err)
	}
	return pkg.Imports
}

// reach returns the folders of our packages that dir depends on, itself included.
func reach(t *testing.T, dir string) []string {
	t.Helper()
	dirs := []string{dir}
	for i := 0; i < len(dirs); i++ {
		for _, imported := range imports(t, dirs[i]) {
			if next, ours := strings.CutPrefix(imported, module); ours && !slices.Contains(dirs, next) {
				dirs = append(dirs, next)
			}
		}
	}
	return dirs
}

func under(name string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(name+"/", root+"/") })
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	for root, forbidden := range map[string][]string{
		"internal": {"server", "worker", "workflows", "activities"},
		"server":   {"workflows", "activities"},
	} {
		require.NoError(t, fs.WalkDir(os.DirFS("."), root, func(dir string, entry fs.DirEntry, err error) error {
			// internal/program puts the parts together.
			if err != nil || !entry.IsDir() || under(dir, "internal/program") {
				return err
			}
			for _, reached := range reach(t, dir) {
				assert.False(t, under(reached, forbidden...), "%s depends on %s", dir, reached)
			}
			return nil
		}))
	}

	// What the kinds and internal/process may use is listed, so that a new import needs a reason.
	pure := []string{
		"bytes", "cmp", "context", "crypto/sha256", "encoding", "errors", "fmt", "iter", "maps", "math", "regexp", "slices",
		"strconv", "strings", "sync", "time", "unicode",
		"github.com/bojanz/currency", "github.com/google/uuid", "golang.org/x/text", "google.golang.org/protobuf",
	}
	dirs := reach(t, "internal/kinds")
	require.Contains(t, dirs, "internal/process")
	for _, dir := range dirs {
		// The generated messages share their package with the gRPC stubs.
		if under(dir, "gen") {
			continue
		}
		for _, imported := range imports(t, dir) {
			assert.True(t, strings.HasPrefix(imported, module) || under(imported, pure...),
				"a kind does no I/O, and %s imports %s", dir, imported)
		}
	}
}

func TestOnlyTestsImportTestCode(t *testing.T) {
	t.Parallel()
	for _, dir := range reach(t, "cmd/sluice") {
		for _, imported := range imports(t, dir) {
			assert.False(t, under(imported, "testing", "net/http/httptest", "github.com/stretchr/testify"), "%s imports %s", dir, imported)
		}
	}
}

func TestOnlyAKindsOwnFolderAsksWhichKindItIs(t *testing.T) {
	t.Parallel()
	asks := regexp.MustCompile(`Kind_KIND_[A-Z_]+|pb\.Status_[A-Z]\w+|\.Get(Payment|Onboarding|Case|PayIn|Return|Reconciliation|Watcher)\(\) [!=]= nil`)
	for _, dir := range []string{"internal/process", "internal/process/display", "console"} {
		files, err := filepath.Glob(dir + "/*.go")
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			source, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.Subset(t, []string{"Kind_KIND_CUSTOM"}, asks.FindAllString(string(source), -1), file)
		}
	}
}
