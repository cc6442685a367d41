package sftpcarrier

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/sluice-gateway/sluice/internal/platform/config"
)

var (
	errLogin  = errors.New("the server does not accept sftp.user with sftp.privateKey")
	errClosed = errors.New("the connection was closed")
)

// connection ends when the server has said nothing for too long, so no call on it hangs.
type connection struct {
	*sftp.Client
	life context.Context
	end  context.CancelCauseFunc
}

func connect(ctx context.Context, c config.SFTP, silence time.Duration) (*connection, error) {
	settings, err := clientConfig(c)
	if err != nil {
		return nil, err
	}
	bank := &connection{}
	bank.life, bank.end = context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(silence, func() { bank.end(fmt.Errorf("the server said nothing for %s", silence)) })
	if err := bank.open(c.Address, settings, func() { watchdog.Reset(silence) }); err != nil {
		bank.end(err)
		return nil, bank.ended()
	}
	return bank, nil
}

func (c *connection) open(address string, settings *ssh.ClientConfig, heard func()) error {
	wire, err := new(net.Dialer).DialContext(c.life, "tcp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(c.life, func() { _ = wire.Close() })
	secured, channels, requests, err := ssh.NewClientConn(wire, address, settings)
	if err != nil {
		if strings.Contains(err.Error(), "unable to authenticate") { // the library has no type for it
			return errLogin
		}
		return err
	}
	session, err := ssh.NewClient(secured, channels, requests).NewSession()
	if err != nil {
		return err
	}
	to, errTo := session.StdinPipe()
	from, errFrom := session.StdoutPipe()
	if err := errors.Join(errTo, errFrom, session.RequestSubsystem("sftp")); err != nil {
		return err
	}
	// Only SFTP's own answers count: SSH may go on chatting above a server whose disk hangs.
	c.Client, err = sftp.NewClientPipe(listener{from, heard, c.close}, to)
	return err
}

type listener struct {
	io.Reader
	heard, ended func()
}

func (l listener) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if err != nil {
		l.ended()
	} else {
		l.heard()
	}
	return n, err
}

func (c *connection) close() { c.end(errClosed) }

// ended says why, or is nil.
func (c *connection) ended() error { return context.Cause(c.life) }

func (c *connection) wait() error {
	c.end(c.Wait())
	return c.ended()
}

// rename prefers the form that is one step: OpenSSH does the plain one as a link and an unlink. It may overwrite.
func (c *connection) rename(from, to string) error {
	if _, ok := c.HasExtension("posix-rename@openssh.com"); ok {
		return c.PosixRename(from, to)
	}
	return c.Rename(from, to)
}

func (c *connection) has(path string) (bool, error) {
	_, err := c.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func clientConfig(c config.SFTP) (*ssh.ClientConfig, error) {
	signer, errKey := c.Signer()
	pinned, errHostKey := c.HostKeys()
	// A server has keys of several types, and shows the first that is asked for. The others follow so that a wrong one can be named.
	var first, rest []string
	for _, algorithm := range ssh.SupportedAlgorithms().HostKeys {
		keyType := algorithm
		if algorithm == ssh.KeyAlgoRSASHA256 || algorithm == ssh.KeyAlgoRSASHA512 {
			keyType = ssh.KeyAlgoRSA
		}
		if slices.ContainsFunc(pinned, func(key ssh.PublicKey) bool { return key.Type() == keyType }) {
			first = append(first, algorithm)
		} else {
			rest = append(rest, algorithm)
		}
	}
	return &ssh.ClientConfig{
		User: c.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}, HostKeyAlgorithms: append(first, rest...),
		HostKeyCallback: func(_ string, _ net.Addr, shown ssh.PublicKey) error {
			if slices.ContainsFunc(pinned, func(key ssh.PublicKey) bool { return bytes.Equal(key.Marshal(), shown.Marshal()) }) {
				return nil
			}
			return fmt.Errorf("the server's host key is %s %s, which is not sftp.hostKey", shown.Type(), ssh.FingerprintSHA256(shown))
		},
	}, errors.Join(errKey, errHostKey)
}
