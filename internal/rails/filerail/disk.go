package filerail

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

func sameFileSystem(a, b string) (bool, error) {
	var first, second syscall.Stat_t
	err := errors.Join(syscall.Stat(a, &first), syscall.Stat(b, &second))
	return first.Dev == second.Dev, err
}

// writeNew makes a file that outlasts a power cut, and overwrites none.
func writeNew(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, bankdisk.FileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close(), bankdisk.SyncFolder(filepath.Dir(path))); err != nil {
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
	return errors.Join(bankdisk.SyncFolder(filepath.Dir(from)), bankdisk.SyncFolder(filepath.Dir(to)))
}

func unchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}
