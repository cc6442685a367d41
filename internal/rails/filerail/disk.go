package filerail

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// The bank's agent is usually another user, in Sluice's group.
const (
	folderMode = 0o770
	fileMode   = 0o640
)

func makeFolders(folders ...string) error {
	for _, folder := range folders {
		if err := os.MkdirAll(folder, folderMode); err != nil {
			return err
		}
	}
	return nil
}

func sameFileSystem(a, b string) (bool, error) {
	var first, second syscall.Stat_t
	err := errors.Join(syscall.Stat(a, &first), syscall.Stat(b, &second))
	return first.Dev == second.Dev, err
}

// writeNew makes a file that outlasts a power cut, and overwrites none.
func writeNew(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close(), syncFolder(filepath.Dir(path))); err != nil {
		_ = os.Remove(path)
		return err
	}
	return nil
}

// moveIfThere fails for a missing folder, which may come back with the file in it.
func moveIfThere(from, to string) error {
	if err := os.Rename(from, to); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(syncFolder(filepath.Dir(from)), syncFolder(filepath.Dir(to)))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func unchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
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
