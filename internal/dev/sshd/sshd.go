// Package sshd plays a bank's SFTP server on loopback with OpenSSH's own sshd, behind a wire that can be cut.
// It needs no service, account or privilege: each connection gets an sshd of its own, as under inetd.
package sshd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/sluice-gateway/sluice/internal/platform/config"
)

// Server is a running server. Its Config's Outbox and Inbox are also paths on this machine, where a test plays the
// bank. The server may run as another user, so a file put there needs at least mode 0640.
type Server struct {
	// Config is what a partner needs to reach it, and KeyFile has Config's PrivateKey.
	Config  config.SFTP
	KeyFile string

	dir      string
	as       *syscall.Credential
	listener net.Listener
	running  sync.WaitGroup

	mu    sync.Mutex
	wires map[net.Conn]bool
	tap   Tap
	down  bool
}

// Find returns the path of sshd, which is seldom on an ordinary user's PATH.
func Find() string {
	if path, err := exec.LookPath("sshd"); err == nil {
		return path
	}
	return "/usr/sbin/sshd"
}

// Start runs a server until Close. The flags are those of sftp-server(8), such as "-P", "posix-rename,fsync".
func Start(ctx context.Context, flags ...string) (s *Server, err error) {
	s = &Server{wires: map[net.Conn]bool{}}
	if s.dir, err = os.MkdirTemp("", "sshd"); err != nil {
		return nil, err
	}
	if err = s.prepare(ctx, flags); err == nil {
		s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	s.Config.Address = s.listener.Addr().String()
	s.running.Go(func() { s.accept(context.WithoutCancel(ctx)) })
	return s, nil
}

// Close ends every connection, and removes the server's folders.
func (s *Server) Close() error {
	err := s.listener.Close()
	s.SetDown(true)
	s.running.Wait()
	return errors.Join(err, os.RemoveAll(s.dir))
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

// Like a real server, it has a second host key, which a client gets unless it asks for the one that it has pinned.
const sshdConfig = `HostKey %q
HostKey %q
AuthorizedKeysFile %q
Subsystem sftp internal-sftp
ForceCommand internal-sftp %s
AuthenticationMethods publickey
DisableForwarding yes
StrictModes no
UsePAM no
`

func (s *Server) prepare(ctx context.Context, flags []string) error {
	account, err := user.Current()
	if os.Geteuid() == 0 { // root's sshd wants an account and a folder of its own
		account, err = user.Lookup("daemon") // systemd marks nobody as locked, which sshd refuses
	}
	if err != nil {
		return err
	}
	uid, errUID := strconv.Atoi(account.Uid)
	gid, errGID := strconv.Atoi(account.Gid)
	hostKey, hostPublic, errHost := NewKey()
	otherKey, errOther := newECDSAKey()
	key, public, errKey := NewKey()
	if err := errors.Join(errUID, errGID, errHost, errOther, errKey); err != nil {
		return err
	}
	s.KeyFile = s.path("key")
	s.Config = config.SFTP{User: account.Username, PrivateKey: config.Secret(key), HostKey: hostPublic, Outbox: s.path("in"), Inbox: s.path("out")}
	settings := fmt.Sprintf(sshdConfig, s.path("host"), s.path("other"), s.path("authorized"), strings.Join(flags, " "))
	for name, content := range map[string]string{"key": key, "host": hostKey, "other": otherKey, "authorized": public, "config": settings} {
		err = errors.Join(err, os.WriteFile(s.path(name), []byte(content), 0o600))
	}
	for _, folder := range []string{s.Config.Outbox, s.Config.Inbox} {
		err = errors.Join(err, os.Mkdir(folder, 0o700), os.Chmod(folder, 0o770|os.ModeSetgid))
	}
	// The program may lie where only root can reach it. Another process copies it, or a fork of this one could hold it open.
	err = errors.Join(err, exec.CommandContext(ctx, "cp", Find(), s.path("sshd")).Run())
	if os.Geteuid() == 0 {
		s.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		for _, name := range []string{"", "host", "other", "authorized", "config", "in", "out", "sshd"} {
			err = errors.Join(err, os.Chown(s.path(name), uid, gid))
		}
	}
	if err != nil {
		return err
	}
	if said, err := s.command(ctx, "-t").CombinedOutput(); err != nil {
		return fmt.Errorf("sshd: %w: %s", err, said)
	}
	return nil
}

func (s *Server) command(ctx context.Context, mode string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.path("sshd"), mode, "-f", s.path("config"), "-E", s.path("log"))
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.as}
	return cmd
}

// Log is what sshd has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(s.path("log"))
	return string(log)
}
