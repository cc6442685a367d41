package sftpcarrier

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// claim is a file that was taken from the outbox, and the one upload of it that may get its name at the bank.
// An upload can be renamed only once: either to that name, or to one that says that it is void.
type claim struct{ tag, name string }

func (cl claim) String() string { return cl.tag + "-" + cl.name }

func (c *Carrier) claimed(cl claim) string   { return c.path(sendingFolder, cl.String()) }
func (c *Carrier) finalName(cl claim) string { return path.Join(c.files.SFTP.Outbox, cl.name) }
func (c *Carrier) temporaryPrefix() string   { return ".sluice." + string(c.partner) + "." }

func (c *Carrier) temporaryName(cl claim) string {
	return path.Join(c.files.SFTP.Outbox, c.temporaryPrefix()+cl.tag+".tmp")
}

func (c *Carrier) voidName(cl claim) string { return c.temporaryName(claim{tag: cl.tag + ".void"}) }

func (c *Carrier) claims() (all []claim, err error) {
	entries, err := os.ReadDir(c.path(sendingFolder))
	for _, entry := range entries {
		if tag, name, ok := strings.Cut(entry.Name(), "-"); ok {
			all = append(all, claim{tag, name})
		}
	}
	return all, err
}

// deliver asks for the rename once. After an error that leaves the claim, resolve finds out what happened.
func (c *Carrier) deliver(ctx context.Context, bank *connection, cl claim) error {
	recalled, err := c.recalled(ctx, cl.name)
	if err == nil && !recalled {
		if err = store.Stopped(ctx, c.db); err == nil {
			if err = bank.rename(c.temporaryName(cl), c.finalName(cl)); err == nil {
				return c.sent(ctx, cl)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("rename: %w", err)
			}
			err = errors.New("the upload was gone from its temporary name before it could be renamed")
		}
	}
	if err != nil {
		return errors.Join(err, c.putBack(bank, cl, c.temporaryName(cl)))
	}
	if err := c.hold(ctx, c.claimed(cl), cl, "a payment in it was recalled, and the bank does not have it"); err != nil {
		return err
	}
	return bank.Remove(c.temporaryName(cl))
}

// resolveClaims deals with what a cut or a crash has left.
func (c *Carrier) resolveClaims(ctx context.Context, bank *connection) error {
	claims, err := c.claims()
	if err != nil {
		return err
	}
	for _, cl := range claims {
		if err := c.resolve(ctx, bank, cl); err != nil {
			return fmt.Errorf("finding out whether %s reached %s: %w", cl.name, c.files.SFTP.Outbox, err)
		}
	}
	return nil
}

func (c *Carrier) resolve(ctx context.Context, bank *connection, cl claim) error {
	// To look would not do: the rename may still be on its way, in a frozen worker or in the server's old session.
	refusal := bank.rename(c.temporaryName(cl), c.voidName(cl))
	if arrived, err := bank.has(c.finalName(cl)); err != nil {
		return err
	} else if arrived {
		return c.sent(ctx, cl)
	}
	if void, err := bank.has(c.voidName(cl)); err != nil {
		return err
	} else if void || refusal == nil {
		return c.putBack(bank, cl, c.voidName(cl))
	}
	if waiting, err := bank.has(c.temporaryName(cl)); err != nil {
		return err
	} else if waiting {
		return fmt.Errorf("rename: %w", refusal)
	}
	if _, err := bank.Stat(c.files.SFTP.Outbox); err != nil {
		return err
	}
	return c.hold(ctx, c.claimed(cl), cl, "it is unclear whether the bank has it: the bank took it, or removed its upload")
}

// putBack is for a file that is certain not to have arrived. Its upload is the proof of that, and so goes last.
func (c *Carrier) putBack(bank *connection, cl claim, upload string) error {
	_, err := c.moveAway(c.claimed(cl), filepath.Join(c.files.Outbox, cl.name), cl)
	if err == nil {
		_ = bank.Remove(upload) // or the next connection does
	}
	return err
}

func (c *Carrier) sent(ctx context.Context, cl claim) error {
	// Another worker may have taken this one for dead, and held the file.
	for _, from := range []string{c.claimed(cl), c.path(heldFolder, cl.String())} {
		if moved, err := move(from, c.path(sentFolder, cl.String())); err != nil {
			return err
		} else if moved {
			_ = os.Remove(c.path(strayedFolder, cl.name))
			c.log.InfoContext(ctx, "a file reached the bank", "file", cl.name)
		}
	}
	return nil
}

func (c *Carrier) hold(ctx context.Context, from string, cl claim, cause string) error {
	held := c.path(heldFolder, cl.String())
	moved, err := c.moveAway(from, held, cl)
	if moved {
		c.log.ErrorContext(ctx, "a file for the bank needs an operator", "file", held, "cause", cause)
	}
	return err
}
