package sftpcarrier

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

// The carrier's folders.
const (
	// sendingFolder has the files that are whole at the bank under a temporary name, or have just lost that name.
	sendingFolder = "sending"
	sentFolder    = "sent"
	// heldFolder has the files that only a person may send.
	heldFolder = "held"
	// strayedFolder has an empty mark for each file that left the outbox and is not known to have arrived.
	strayedFolder = "strayed"
	// fetchedFolder has an empty mark for each file that was fetched and is still at the bank.
	fetchedFolder = "fetched"
)

func (c *Carrier) makeFolders() error {
	return bankdisk.MakeFolders(
		c.files.Outbox, c.files.Inbox,
		c.path(sendingFolder), c.path(sentFolder), c.path(heldFolder), c.path(strayedFolder), c.path(fetchedFolder),
	)
}

// move is a rename that outlasts a power cut. It reports false if someone else moved the file first.
func move(from, to string) (bool, error) {
	if err := os.Rename(from, to); err != nil {
		if _, gone := os.Lstat(from); errors.Is(gone, fs.ErrNotExist) {
			return false, nil
		}
		return false, err
	}
	return true, errors.Join(bankdisk.SyncFolder(filepath.Dir(to)), bankdisk.SyncFolder(filepath.Dir(from)))
}
