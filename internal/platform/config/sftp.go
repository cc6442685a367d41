package config

import (
	"errors"
	"fmt"
	"net"
	"path"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/sluice-gateway/sluice/internal/process"
)

// SFTP is a bank's server. docs/sftp.md describes each key.
type SFTP struct {
	Address    string `yaml:"address"`
	User       string `yaml:"user"`
	PrivateKey Secret `yaml:"privateKey"`
	// HostKey is the server's public key, or several, one a line. No other is accepted.
	HostKey string `yaml:"hostKey"`
	// Outbox is the folder there that takes Sluice's files, and Inbox the one that has the bank's.
	Outbox string `yaml:"outbox"`
	Inbox  string `yaml:"inbox"`
}

const byteOrderMark = "\ufeff"

// Signer is the private key. An error shows nothing of it.
func (s SFTP) Signer() (ssh.Signer, error) {
	text := []byte(strings.TrimPrefix(string(s.PrivateKey), byteOrderMark))
	signer, err := ssh.ParsePrivateKey(text)
	if err == nil {
		return signer, nil
	}
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, errors.New("has a passphrase: take it off a copy with `ssh-keygen -p -f FILE`")
	}
	if _, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		return nil, errors.New("is a public key: give the file without .pub")
	}
	return nil, errors.New("must be a private key in OpenSSH's or PEM format, as UTF-8 text, or file:/PATH of one")
}

// HostKeys reads lines as a .pub file, known_hosts or ssh-keyscan has them.
func (s SFTP) HostKeys() (keys []ssh.PublicKey, err error) {
	const form = `must be the server's public key, such as "ssh-ed25519 AAAA...", and not its fingerprint`
	for i, line := range strings.Split(strings.TrimPrefix(s.HostKey, byteOrderMark), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil || line[0] == '@' { // known_hosts marks a revoked key, or an authority's, with @
			return nil, fmt.Errorf("line %d %s", i+1, form)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, errors.New(form)
	}
	return keys, nil
}

func (s *SFTP) check(problems *process.Problems, field string) {
	if s == nil {
		return
	}
	_, badKey := s.Signer()
	_, badHostKey := s.HostKeys()
	for _, setting := range []struct {
		key, value string
		fault      error
	}{
		{"address", s.Address, checkHostPort(s.Address)},
		{"user", s.User, nil},
		{"privateKey", string(s.PrivateKey), badKey},
		{"hostKey", s.HostKey, badHostKey},
		{"outbox", s.Outbox, nil},
		{"inbox", s.Inbox, nil},
	} {
		if setting.value == "" {
			problems.Add(field+"."+setting.key, "is required")
		} else {
			problems.Check(field+"."+setting.key, setting.fault)
		}
	}
	if s.Inbox != "" && path.Clean(s.Inbox) == path.Clean(s.Outbox) {
		problems.Add(field+".inbox", "must be another folder than outbox")
	}
}

func checkHostPort(address string) error {
	host, port, _ := net.SplitHostPort(address)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" || strings.ContainsAny(host, "/@ ") {
		return errors.New("must be a host and a port, such as sftp.bank.example:22")
	}
	return nil
}
