package screening

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice-gateway/sluice/internal/platform/table"
	"github.com/sluice-gateway/sluice/internal/screening/names"
)

// Source is a published list.
type Source string

// The lists that are read.
const (
	SDN          Source = "OFAC SDN"
	Consolidated Source = "OFAC consolidated"
	UN           Source = "UN"
	EU           Source = "EU"
	UK           Source = "UK"
)

// sources begins with the SDN list, so that an entry on both of OFAC's is shown under the stricter.
var sources = []Source{SDN, Consolidated, UN, EU, UK}

// record is what one row or element of a file says of an entry.
type record struct {
	id     string
	kind   names.Kind
	names  []listedName
	births []birth
	// said stands for all of it, even what is not screened.
	said string
}

type listedName struct {
	text string
	rank rank
}

type rank int

const (
	primary rank = iota
	alias
	// weak is an alias that its publisher calls too vague to identify anyone.
	weak
)

func (r *record) addName(text string, rank rank) {
	if text = table.OneLine(text); text != "" {
		// The clone lets go of the rest of the row, which is ten times as long.
		r.names = append(r.names, listedName{strings.Clone(text), rank})
	}
}

func (r *record) checkNames() error {
	for _, name := range r.names {
		if utf8.RuneCountInString(name.text) > maxNameLength {
			return errNameTooLong
		}
	}
	return nil
}

// entry is a listed party, from all the records with its id.
type entry struct {
	id     string
	source Source
	kind   names.Kind
	births []birth
	said   []string
}

func (e *entry) add(r record) {
	if e.kind == names.Unstated {
		e.kind = r.kind
	}
	for _, b := range r.births[:min(len(r.births), maxBirths)] {
		if len(e.births) < maxBirths && !slices.Contains(e.births, b) {
			e.births = append(e.births, b)
		}
	}
	e.said = append(e.said, r.said)
}

func (e *entry) version() string { return fingerprint(string(e.source), setPrint(e.said)) }

func fingerprint(parts ...string) string {
	digest := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", digest[:8])
}

// setPrint is a fingerprint in which order and repetition do not count.
func setPrint(parts []string) string {
	return fingerprint(slices.Compact(slices.Sorted(slices.Values(parts)))...)
}
