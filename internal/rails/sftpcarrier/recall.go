package sftpcarrier

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
)

// moveAway moves a file that has been out of the outbox without reaching the bank, and marks that first.
func (c *Carrier) moveAway(from, to string, cl claim) (bool, error) {
	if err := errors.Join(os.WriteFile(c.path(strayedFolder, cl.name), nil, bankdisk.FileMode), bankdisk.SyncFolder(c.path(strayedFolder))); err != nil {
		return false, err
	}
	return move(from, to)
}

// recalled reports whether a file may hold a payment whose money was released. A recall that finds a shared file in
// the outbox is refused, and the file goes. One that came while the file had strayed took it to be at the bank.
func (c *Carrier) recalled(ctx context.Context, name string) (bool, error) {
	_, err := os.Lstat(c.path(strayedFolder, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	strayed := err == nil
	some, all, err := filerail.Recalled(ctx, c.db, name)
	return all || some && strayed, err
}
