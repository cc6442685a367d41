package chaos

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// checkDisk allows for a file that Sluice has taken back.
func (c *campaign) checkDisk(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.found(checkAnswers, "a bank's folder: %v", err)
	}
}

func (c *campaign) filesIn(folder string) (names []string) {
	all, err := os.ReadDir(folder)
	c.checkDisk(err)
	for _, file := range all {
		if !file.IsDir() && !strings.HasPrefix(file.Name(), ".") {
			names = append(names, file.Name())
		}
	}
	return names
}

// putFile makes a file appear whole. The SFTP server may run as another user.
func (c *campaign) putFile(folder, name string, file []byte) {
	hidden := filepath.Join(folder, "."+name)
	c.checkDisk(errors.Join(os.WriteFile(hidden, file, 0o640), os.Rename(hidden, filepath.Join(folder, name))))
}
