package stack

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// Dir is the folder in which `sluice up` keeps everything.
type Dir string

func (d Dir) file(name string) string { return filepath.Join(string(d), name) }

// ConfigFile is the whole config that the stack last ran with, secrets included.
func (d Dir) ConfigFile() string { return d.file("resolved.yaml") }

// Banks has the folders of the sandbox's file banks.
func (d Dir) Banks() string { return d.file("banks") }

// Config reads ConfigFile.
func (d Dir) Config() (config.Config, error) {
	c, err := config.Load(d.ConfigFile())
	if errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("`sluice up` has never run in %s: run it, or give its --data-dir", d)
	}
	// The folder may be a copy.
	if !store.IsPostgres(string(c.Database)) {
		c.Database = config.Secret(d.file("sluice.db"))
	}
	return c, err
}

func (d Dir) readJSON(name string, into any) error {
	content, err := os.ReadFile(d.file(name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", d.file(name), err)
	}
	return nil
}

func (d Dir) writeJSON(name string, value any) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeSecret(d.file(name), append(content, '\n'))
}

func writeSecret(file string, content []byte) error {
	return renameio.WriteFile(file, content, 0o600, renameio.WithTempDir(filepath.Dir(file)), renameio.WithStaticPermissions(0o600))
}

// lock takes the folder for this process, until the lock is closed or the process dies.
func (d Dir) lock(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	// A killed process takes a moment to let go.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := flock.New(d.file("up.lock"))
	_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s is in use by another `sluice up`: stop that one, or choose another --data-dir", d)
	}
	return lock, err
}

// identity is what the first run in a folder settles for good.
type identity struct {
	Sandbox        bool          `json:"sandbox"`
	TokenSecret    config.Secret `json:"tokenSecret"`
	CallbackSecret config.Secret `json:"callbackSecret"`
	EncryptionKey  config.Secret `json:"encryptionKey"`
}

func (d Dir) identity(sandbox bool) (id identity, err error) {
	const name = "secrets.json"
	switch err = d.readJSON(name, &id); {
	case errors.Is(err, fs.ErrNotExist):
		id = identity{
			Sandbox: sandbox, TokenSecret: config.Secret(rand.Text() + rand.Text()),
			CallbackSecret: config.Secret(signing.NewSecret()), EncryptionKey: config.Secret(codec.NewKey()),
		}
		err = d.writeJSON(name, id)
	case err != nil:
	case id.Sandbox && !sandbox:
		err = fmt.Errorf("%s holds a sandbox's pretend money, and the config has a real rail: choose another --data-dir", d)
	case !id.Sandbox && sandbox:
		err = fmt.Errorf("%s holds real payments, and would now run as a sandbox: give its --config", d)
	}
	return id, err
}
