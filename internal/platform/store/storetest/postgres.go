package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"

	"github.com/sluice-gateway/sluice/internal/platform/port"
)

// Postgres is a PostgreSQL server of the tests' own, on loopback, with its default durability.
type Postgres struct {
	// Addr is its host and port.
	Addr string

	bin, dir string
	owner    *syscall.Credential
	server   *exec.Cmd
}

// ErrNoPostgres means that PostgreSQL is not installed.
var ErrNoPostgres = errors.New("PostgreSQL's initdb is not installed")

// StartPostgres makes a new server, and starts it.
func StartPostgres(ctx context.Context) (p *Postgres, err error) {
	p = &Postgres{}
	// Debian keeps the server's programs off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		return nil, ErrNoPostgres
	}
	p.bin = filepath.Dir(found[len(found)-1])
	if p.dir, err = os.MkdirTemp("", "sluice-postgres-"); err != nil {
		return nil, err
	}
	if err := p.leaveRoot(); err != nil {
		return nil, err
	}
	if out, err := p.command(ctx, "initdb", "-D", p.dir, "-U", "sluice", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w: %s", err, out)
	}
	if p.Addr, err = port.Reserve(ctx); err != nil {
		return nil, err
	}
	return p, p.Start(ctx)
}

// leaveRoot picks another user, since PostgreSQL will not run as root.
func (p *Postgres) leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(p.dir, uid, gid)
}

func (p *Postgres) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(p.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}

// Start starts a server that was stopped, and waits until it answers.
func (p *Postgres) Start(ctx context.Context) error {
	host, port, _ := net.SplitHostPort(p.Addr)
	p.server = p.command(context.WithoutCancel(ctx), "postgres", "-D", p.dir, "-h", host, "-p", port, "-k", "", "-c", "max_connections=300")
	if err := p.server.Start(); err != nil {
		return err
	}
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, p.exec(ctx, "SELECT 1") },
		backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	return err
}

// PID is the id of the server's first process, which is the parent of the others.
func (p *Postgres) PID() int { return p.server.Process.Pid }

// Crash stops the server at once, so that its next start has to recover.
func (p *Postgres) Crash() {
	_ = p.server.Process.Signal(syscall.SIGQUIT)
	_ = p.server.Wait()
}

// Restart crashes the server, and starts it again.
func (p *Postgres) Restart(ctx context.Context) error {
	p.Crash()
	return p.Start(ctx)
}

// Close stops the server, and removes its files.
func (p *Postgres) Close() error {
	p.Crash()
	return os.RemoveAll(p.dir)
}

// NewDatabase makes an empty database, and returns its URL.
func (p *Postgres) NewDatabase(ctx context.Context) (string, error) {
	name := "test_" + strings.ToLower(rand.Text())
	return p.url(name), p.exec(ctx, "CREATE DATABASE "+name)
}

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://sluice@%s/%s?sslmode=disable", p.Addr, database)
}

func (p *Postgres) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
