// Package bankdisk is how the file rail and its carrier treat the folders that they share.
package bankdisk

import (
	"errors"
	"io/fs"
	"os"
)

// The bank's agent is usually another user, in Sluice's group.
const (
	FolderMode = 0o770
	FileMode   = 0o640
)

// MakeFolders makes those that are missing.
func MakeFolders(folders ...string) error {
	for _, folder := range folders {
		if err := os.MkdirAll(folder, FolderMode); err != nil {
			return err
		}
	}
	return nil
}

// SyncFolder makes a folder's list of names outlast a power cut.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// WithoutPath makes an error fit for the log: banks put account numbers in their files' names.
func WithoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return os.NewSyscallError(e.Op, e.Err)
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return os.NewSyscallError(e.Op, e.Err)
	}
	return err
}
