package process

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on metadata. Lengths are in characters.
const (
	MaxMetadataKeys  = 50
	MaxMetadataKey   = 64
	MaxMetadataValue = 500
)

// Metadata checks a caller's own keys and values. They have no normal form: they come back as they were sent.
func (p *Problems) Metadata(field string, metadata map[string]string) {
	if len(metadata) > MaxMetadataKeys {
		p.Add(field, "has %d keys, and the limit is %d", len(metadata), MaxMetadataKeys)
		return
	}
	// A query names a key as metadata[KEY], and a command as KEY=VALUE.
	unfit := func(r rune) bool { return unicode.IsControl(r) || directs(r) || strings.ContainsRune("[]=", r) }
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		switch value, at := metadata[key], field+"["+key+"]"; {
		case key == "" || utf8.RuneCountInString(key) > MaxMetadataKey || strings.ContainsFunc(key, unfit):
			p.Add(field, `the key %.70q must be 1 to %d characters, with no "[", "]", "=" or control character`, key, MaxMetadataKey)
		case utf8.RuneCountInString(value) > MaxMetadataValue:
			p.Add(at, "has %d characters, and the limit is %d", utf8.RuneCountInString(value), MaxMetadataValue)
		case strings.ContainsFunc(value, misleading):
			p.Add(at, "contains a control character")
		}
	}
}
