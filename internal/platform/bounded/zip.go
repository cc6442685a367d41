package bounded

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
)

// The limits of a zip, beside that on its unpacked size.
const (
	ZipFiles = 10_000
	// ZipRatio bounds how many times its own size a zip unpacks to, once that is more than zipSlackBytes.
	ZipRatio      = 250
	zipSlackBytes = 16 << 20
	// zipDirectoryBytes bounds the list of files, all of which is held before it can be counted.
	zipDirectoryBytes = 4 << 20
)

var errManyFiles = fmt.Errorf("it lists more than %d files, or takes more than %s for the list", ZipFiles, size(zipDirectoryBytes))

// Zip lists a zip's files, and unpacks none. It goes by the sizes that they declare, past which archive/zip does not read.
func Zip(content io.ReaderAt, packedBytes, limitBytes int64) ([]*zip.File, error) {
	rationed := &rationed{content, zipDirectoryBytes}
	archive, err := zip.NewReader(rationed, packedBytes)
	// No name is used as a path.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	if rationed.left = math.MaxInt64; len(archive.File) > ZipFiles {
		return nil, errManyFiles
	}
	var total int64
	for _, f := range archive.File {
		if total += int64(min(f.UncompressedSize64, uint64(limitBytes)+1)); total > limitBytes {
			return nil, fmt.Errorf("its files are over the limit of %s in all", size(limitBytes))
		}
	}
	if total > max(zipSlackBytes, ZipRatio*packedBytes) {
		return nil, fmt.Errorf("its files are more than %d times its own size", ZipRatio)
	}
	return archive.File, nil
}

type rationed struct {
	content io.ReaderAt
	left    int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, errManyFiles
	}
	return r.content.ReadAt(p, offset)
}
