package bounded

import (
	"errors"
	"os"
)

// ScratchFile holds what must not be kept in memory. It has no name, so that no crash leaves its content behind.
func ScratchFile() (*os.File, error) {
	f, err := os.CreateTemp("", "sluice-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
