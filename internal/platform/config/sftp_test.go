package config_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"github.com/sluice-gateway/sluice/internal/dev/sshd"
	"github.com/sluice-gateway/sluice/internal/platform/config"
)

func TestSFTPIsCheckedAtStart(t *testing.T) {
	t.Parallel()
	key, public, err := sshd.NewKey()
	require.NoError(t, err)
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), "", []byte("phrase"))
	require.NoError(t, err)
	for _, test := range []struct{ key, value, want string }{
		{"privateKey", "file:" + write(t, key), ""},
		{"privateKey", "file:" + write(t, "\ufeff"+strings.ReplaceAll(key, "\n", "\r\n")), ""},
		{"privateKey", public, "is a public key"},
		{"privateKey", key[:200], "must be a private key"},
		{"privateKey", "/etc/sluice/key", "must be a private key"},
		{"privateKey", string(pem.EncodeToMemory(locked)), "has a passphrase"},
		{"hostKey", "# bank:22 SSH-2.0\r\n[bank]:22 " + public + "\r\n" + public + " next year's\n", ""},
		{"hostKey", "SHA256:uNiVztksCsDhcc0u9e8BujQXVUpKZIDTMczCvj3tD2s", "line 1 must be the server's public key"},
		{"hostKey", public + "\n@revoked " + public, "line 2 must be"},
		{"hostKey", "", "is required"},
		{"address", "bank", "must be a host and a port"},
		{"address", "acme@bank:22", "must be a host and a port"},
		{"inbox", "/in/", "must be another folder"},
	} {
		settings := map[string]string{"address": "bank:22", "user": "acme", "privateKey": key, "hostKey": public, "outbox": "/in", "inbox": "/out"}
		settings[test.key] = test.value
		var text string
		for name, value := range settings {
			text += fmt.Sprintf("%s: %q, ", name, value)
		}
		_, err := config.Load(write(t, `partners: {bank: {currencies: [EUR], files: {outbox: out, inbox: in,
  debtor: {name: Acme, iban: DE89370400440532013000}, sftp: {`+text+`}}}}`))
		if test.want == "" {
			require.NoError(t, err)
			continue
		}
		require.ErrorContains(t, err, "files.sftp."+test.key+": "+test.want)
		assert.NotContains(t, err.Error(), strings.Split(key, "\n")[2])
	}
}
