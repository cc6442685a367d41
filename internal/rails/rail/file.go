package rail

import "time"

// File is some transfers that go to a bank together. A format's writer makes its bytes.
type File struct {
	// ID has the form of a reference. A file of one transfer has that one's.
	ID      string
	Created time.Time
	// OfDay counts the partner's files from 0 on each day of the bank's. Created is in its time zone.
	OfDay  int
	Blocks []Block
}

// Block is the transfers of a file that share a scheme, a currency, a day and a purpose.
type Block struct {
	// ID is unique among all files' blocks, and has at most 35 characters. The only block of a file has the file's.
	ID string
	// Number is unique among the partner's blocks, and grows.
	Number int64
	Items  []Item
}

// Item is a transfer in a file. Its Scheme and ExecutionDate are set.
type Item struct {
	Transfer
	// Trace is unique among the partner's transfers, and grows within a file.
	Trace int64
}
