// Package nacha writes ACH files of credits, and reads those that a bank sends back. docs/ach.md has the rules and their sources.
package nacha

import (
	"errors"
	"fmt"

	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	// modifiers tell a day's files apart. A bank takes a second file with the same one for a duplicate.
	modifiers = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	// FilesPerDay is how many files a bank can be sent on one of its days.
	FilesPerDay = len(modifiers)
	// MaxTrace is the last trace number, and the last batch number: each has seven digits.
	MaxTrace = 9_999_999
	// MaxTotal is the most that a file's entries may add up to, in cents.
	MaxTotal = 9_999_999_999_99
)

// Write refuses with these, rather than use a number twice.
var (
	ErrDayFull  = fmt.Errorf("the day's %d ACH file ids are used up: the next file can be written tomorrow, and a longer window makes fewer", FilesPerDay)
	ErrNoTraces = errors.New("the 9,999,999 ACH trace numbers are used up: agree a new company id with the bank, and add it as a new partner")
)

// TraceNumber is an item's Trace as files have it, after the first eight digits of the debtor's routing number.
func TraceNumber(routingNumber string, trace int64) string {
	return fmt.Sprintf("%.8s%07d", routingNumber, trace)
}

// Identification is the part of a reference that an entry has room for.
func Identification(reference process.Reference) string { return fmt.Sprintf("%.15s", reference) }
