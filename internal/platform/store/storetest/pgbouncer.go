package storetest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/port"
)

// PgBouncer runs one in transaction mode before the PostgreSQL at an address, and returns its own address.
// It has its default settings, but for the lines given.
func PgBouncer(t testing.TB, postgres, settings string) string {
	t.Helper()
	program := testenv.Program(t, "pgbouncer")
	address, err := port.Reserve(t.Context())
	require.NoError(t, err)
	host, number, _ := net.SplitHostPort(address)
	theirHost, theirNumber, _ := net.SplitHostPort(postgres)
	dir := t.TempDir()
	users, ini := filepath.Join(dir, "users"), filepath.Join(dir, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(users, []byte(`"sluice" ""`+"\n"), 0o600))
	require.NoError(t, os.WriteFile(ini, fmt.Appendf(nil, `[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = trust
auth_file = %s
pool_mode = transaction
%s
`, theirHost, theirNumber, host, number, users, settings), 0o600))

	args := []string{"--quiet", ini}
	if os.Geteuid() == 0 {
		args = append(args, "--user", "nobody")
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	require.Eventually(t, func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	}, time.Minute, 10*time.Millisecond)
	return address
}
