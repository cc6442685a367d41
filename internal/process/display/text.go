// Package display puts a process into words, the same for the console, the commands and the watcher.
package display

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Summary says in a line what a process is about.
func Summary(s *pb.Status) string { return process.KindOf(s).Summary(s) }

// State says where a process is, in lower case.
func State(s *pb.Status) string { return process.StateWords(s) }

// Number groups the digits of an amount, which never passes through a float.
func Number(m *pb.Money) string {
	value := m.GetValue()
	whole, _, _ := strings.Cut(value, ".")
	for i := len(whole) - 3; i > strings.Count(whole, "-"); i -= 3 {
		value = value[:i] + "," + value[i:]
	}
	return value
}

// Amount is empty for nil.
func Amount(m *pb.Money) string { return strings.TrimSpace(Number(m) + " " + m.GetCurrency()) }

// Correction is empty for nil.
func Correction(c *pb.Correction) string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf("%s from %s to %s", Amount(c.GetAmount()), c.GetFrom(), c.GetTo())
}

// Scheme is empty if none is set.
func Scheme(s pb.Scheme) string {
	if s == pb.Scheme_SCHEME_UNSPECIFIED {
		return ""
	}
	return strings.ToUpper(process.Word(s))
}

// Party is a name and its country.
func Party(p *pb.Party) string { return Joined(", ", p.GetName(), p.GetCountry()) }

// Joined leaves out what is empty.
func Joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// labelled is empty if the value is.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + value
}
