package process

import (
	"fmt"
	"strings"
)

// Word is an enum value as it reads in a sentence: "approval expired" for REASON_APPROVAL_EXPIRED.
func Word(value fmt.Stringer) string {
	_, name, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(value.String(), "ENTRY_"), "DELIVERY_"), "_")
	return strings.ToLower(strings.ReplaceAll(name, "_", " "))
}

// String reads "alice through billing".
func (p Person) String() string { return strings.Join(p, " through ") }
