package sluice_test

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachTableBelongsToOnePackage(t *testing.T) {
	t.Parallel()
	named := regexp.MustCompile(`\b(?:FROM|JOIN|INTO|UPDATE|TABLE)\s+([a-z_]+)`)
	packages := map[string][]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(file string, _ fs.DirEntry, err error) error {
		// Tests look into tables, and damage them.
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || under(file, "e2e") {
			return err
		}
		for _, match := range named.FindAllStringSubmatch(stringsIn(t, file), -1) {
			if table, dir := match[1], path.Dir(file); !slices.Contains(packages[table], dir) {
				packages[table] = append(packages[table], dir)
			}
		}
		return nil
	}))

	migrations, err := filepath.Glob("internal/platform/store/migrations/*.sql")
	require.NoError(t, err)
	require.NotEmpty(t, migrations)
	created := regexp.MustCompile(`CREATE TABLE (?:IF NOT EXISTS )?(\w+)`)
	for _, file := range migrations {
		migration, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range created.FindAllStringSubmatch(string(migration), -1) {
			if scratch := strings.Contains(string(migration), "DROP TABLE "+match[1]+";"); !scratch || len(packages[match[1]]) > 0 {
				assert.Len(t, packages[match[1]], 1, "the packages whose SQL names the table %s", match[1])
			}
		}
	}
}

// stringsIn returns a Go file's string literals, one after another.
func stringsIn(t *testing.T, file string) string {
	t.Helper()
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile(file, -1, len(source)), source, nil, 0)
	var all strings.Builder
	for {
		switch _, kind, text := tokens.Scan(); kind {
		case token.EOF:
			return all.String()
		case token.STRING:
			all.WriteString(text)
		default:
		}
	}
}

func TestWhateverWritesRecordsQueuesTheirWebhooks(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{"server", "worker"} {
		assert.Contains(t, reach(t, dir), "internal/platform/webhook", "%s must link the subscriber to its events", dir)
	}
}
