// Package storetest gives tests a real database.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// postgres is set for a suite's second run.
var postgres *Postgres

// Main runs a package's tests on SQLite, and then again on PostgreSQL. Only CI insists on the second.
func Main(m *testing.M) {
	if code := m.Run(); code != 0 {
		os.Exit(code)
	}
	var err error
	if postgres, err = StartPostgres(context.Background()); err != nil {
		fmt.Println("--- SKIP: the suite on PostgreSQL:", err)
		if errors.Is(err, ErrNoPostgres) && os.Getenv("CI") == "" {
			return
		}
		os.Exit(1)
	}
	fmt.Println("The same suite, on PostgreSQL:")
	code := m.Run()
	_ = postgres.Close()
	os.Exit(code)
}

// Location names a database that has no tables yet.
func Location(t testing.TB) string {
	t.Helper()
	if postgres == nil {
		return filepath.Join(t.TempDir(), "sluice.db")
	}
	url, err := postgres.NewDatabase(t.Context())
	require.NoError(t, err)
	return url
}

// Open makes an empty, migrated database that closes with the test.
func Open(t testing.TB) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), Location(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// Server is the PostgreSQL of a suite's second run, and nil in the first.
func Server() *Postgres { return postgres }
