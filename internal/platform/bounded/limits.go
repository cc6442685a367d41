// Package bounded holds the limits on files from outside, and readers that stop at them.
// Whatever reads such a file is built on these, so that no content can take much memory.
package bounded

import "fmt"

// The sizes of whole files. A statement goes to the database as it is read. The others count only once
// they are whole, so what they say waits in memory.
const (
	StatementBytes = 1 << 30
	InboxBytes     = 32 << 20
	ListBytes      = 64 << 20
	// HeldRecords bounds the records of a file that waits in memory.
	HeldRecords = 200_000
)

// The limits within any file.
const (
	// PieceBytes bounds what a parser holds at once: a tag, a text, a row, or an MT940 field.
	PieceBytes = 1 << 20
	// ValueBytes bounds an XML name, and a text that is kept. ISO 20022's longest has 2,048 characters.
	ValueBytes = 8 << 10
	Depth      = 64
	Attributes = 256
	// Elements bounds the cells of a row, and the elements of a record without those of the records in it.
	Elements = 100_000
)

// ErrLongPiece is the error past PieceBytes.
var ErrLongPiece = fmt.Errorf("a single element, field or row is longer than %s", size(PieceBytes))

// ErrManyRecords is the error past HeldRecords.
var ErrManyRecords = fmt.Errorf("the file has more than %d records", HeldRecords)

// TooLarge is the error for a file of more than so many bytes.
type TooLarge int64

func (limit TooLarge) Error() string { return "the file is over the limit of " + size(int64(limit)) }

func size(bytes int64) string {
	switch {
	case bytes >= 1<<30:
		return fmt.Sprint(bytes>>30, " GiB")
	case bytes >= 1<<20:
		return fmt.Sprint(bytes>>20, " MiB")
	}
	return fmt.Sprint(bytes>>10, " KiB")
}
