package sftpcarrier

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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

const (
	folderMode = 0o770
	fileMode   = 0o640
)

func (c *Carrier) makeFolders() error {
	for _, folder := range []string{
		c.files.Outbox, c.files.Inbox,
		c.path(sendingFolder), c.path(sentFolder), c.path(heldFolder), c.path(strayedFolder), c.path(fetchedFolder),
	} {
		if err := os.MkdirAll(folder, folderMode); err != nil {
			return err
		}
	}
	return nil
}

// move is a rename that outlasts a power cut. It reports false if someone else moved the file first.
func move(from, to string) (bool, error) {
	if err := os.Rename(from, to); err != nil {
		if _, gone := os.Lstat(from); errors.Is(gone, fs.ErrNotExist) {
			return false, nil
		}
		return false, err
	}
	return true, errors.Join(syncFolder(filepath.Dir(to)), syncFolder(filepath.Dir(from)))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// withoutPath makes an error fit for the log: banks put account numbers in their files' names.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return os.NewSyscallError(e.Op, e.Err)
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return os.NewSyscallError(e.Op, e.Err)
	}
	return err
}
