package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFileOpensOnlyUnderTheSchemaThatMadeIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "engine.db")
	require.NoError(t, os.WriteFile(file+".draft", []byte("left by a crash"), 0o600))
	require.NoError(t, prepare(t.Context(), file))
	require.NoError(t, prepare(t.Context(), file))

	db, err := open(file)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `UPDATE sluice_engine SET version = '0.1/0.1'`)
	require.NoError(t, err)
	require.ErrorContains(t, prepare(t.Context(), file), "has schema 0.1/0.1")
}
