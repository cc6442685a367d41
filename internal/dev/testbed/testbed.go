// Package testbed runs the built programs for e2e/, chaos/ and bench/, and uses them as people and partners do.
// A World is `sluice up`, a Cluster is servers and workers on PostgreSQL, and a User calls either.
// Only tests import it.
package testbed

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Millis is a duration in milliseconds.
func Millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// PutFile writes a file, and returns its path.
func PutFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	return filepath.Join(dir, name)
}

// Patience is how long a test waits for what must happen. It covers a killed worker's time-outs on a busy machine.
const Patience = 60 * time.Second

// Eventually waits until a condition holds, for at most Patience.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(giveUp), "gave up waiting until %s", what)
	}
}

// DecodeJSON reads an answer that must be JSON.
func DecodeJSON[T any](t testing.TB, body string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(body), &value), body)
	return value
}

// Concurrently calls do n times at once, and waits for all.
func Concurrently(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}
