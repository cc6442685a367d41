package sftpcarrier

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

// largest is the most that any reader takes. The inbox holds each kind of file to its own limit.
const largest = bounded.StatementBytes

var errChanged = errors.New("the file changed while it was fetched")

// copied is a file that was put in the local inbox.
type copied struct {
	path string
	size int64
}

// download puts a bank's file in the local inbox, whole or not at all.
func (c *Carrier) download(bank *connection, v version, earlier copied) (copied, error) {
	if v.size < 0 || v.size > largest {
		return copied{}, bounded.TooLarge(largest)
	}
	// The name is the version's, so the next try clears away what a crash has left.
	stem := ".sftp-" + v.mark()
	left, _ := fs.Glob(os.DirFS(c.files.Inbox), stem+"*")
	for _, name := range left {
		_ = os.Remove(filepath.Join(c.files.Inbox, name))
	}
	file, err := os.OpenFile(filepath.Join(c.files.Inbox, stem+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, bankdisk.FileMode)
	if err != nil {
		return copied{}, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	defer file.Close()
	if err := c.receive(bank, v, file); err != nil {
		return copied{}, err
	}
	whole, errWhole := c.copyOf(v.name, file, v.size)
	start, errStart := c.copyOf(v.name, file, earlier.size)
	if err := errors.Join(errWhole, errStart, file.Sync()); err != nil {
		return copied{}, err
	}
	if err := os.Rename(file.Name(), whole.path); err != nil {
		return copied{}, err
	}
	// The bank had only stalled, and the inbox is still waiting for the rest of what was fetched then.
	if start == earlier && earlier.size < whole.size {
		_ = os.Remove(earlier.path)
	}
	return whole, bankdisk.SyncFolder(c.files.Inbox)
}

func (c *Carrier) receive(bank *connection, v version, to io.Writer) error {
	there, err := bank.Open(c.atBank(v))
	if err != nil {
		return err
	}
	// A large buffer has many requests on their way at once.
	size, err := io.CopyBuffer(struct{ io.Writer }{to}, io.LimitReader(there, v.size+1), make([]byte, min(v.size+1, 1<<20)))
	_ = there.Close() // what was read is judged by its size
	if err != nil {
		return err
	}
	// Some banks move a file away once it has been read, so what has come whole is kept unless it is seen to have changed.
	if info, err := bank.Lstat(c.atBank(v)); err == nil && versionOf(v.name, info) != v {
		return errChanged
	}
	if size != v.size {
		return fmt.Errorf("the server gave %d bytes", size)
	}
	return nil
}

// copyOf names the first bytes of a file by their content, so that it overwrites no other of the same name.
func (c *Carrier) copyOf(name string, file io.ReaderAt, size int64) (copied, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, io.NewSectionReader(file, 0, size))
	return copied{filepath.Join(c.files.Inbox, fmt.Sprintf("%.8x-%s", sum.Sum(nil), plainName(name))), size}, err
}

var notPlain = regexp.MustCompile(`[^0-9A-Za-z._-]`)

// plainName is short, and names no other folder.
func plainName(name string) string {
	name = notPlain.ReplaceAllString(name, "_")
	return name[max(0, len(name)-150):]
}
