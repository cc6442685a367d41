package names

import (
	"slices"
	"strings"

	"github.com/mozillazg/go-unidecode"
)

// The scripts from Devanagari to Malayalam have their letters at the same places in blocks of 128.
const (
	devanagari = 0x900
	nukta      = 0x3c
	virama     = 0x4d
)

// isIndic leaves out Tamil, which does not tell k from g, or t from d.
func isIndic(r rune) bool { return devanagari <= r && r < 0xb80 || 0xc00 <= r && r < 0xd80 }

// indicSounds are those that names spell otherwise than unidecode does, by place in the block.
var indicSounds = map[rune]string{
	0x01: "n", 0x02: "n", 0x0b: "ri", 0x19: "n", 0x1a: "ch", 0x1b: "chh", 0x1e: "n", 0x37: "sh", 0x43: "ri", nukta: "", virama: "",
}

// romanizeIndic writes out the a that each consonant carries, where it is spoken.
func romanizeIndic(field string) string {
	const carried = "_"
	var sounds []string
	for _, r := range field {
		place, last := r%128, len(sounds)-1
		sound, known := indicSounds[place]
		if !isIndic(r) {
			sounds = append(sounds, unidecode.Unidecode(string(r)))
			continue
		} else if !known {
			sound = squeeze(unidecode.Unidecode(string(devanagari+place)), false)
		}
		switch afterConsonant := last > 0 && sounds[last] == carried; {
		case 0x15 <= place && place <= 0x39:
			sounds = append(sounds, sound, carried)
		case afterConsonant && place == nukta && sounds[last-1] == "j":
			sounds[last-1] = "z"
		case afterConsonant && nukta < place && place <= virama:
			sounds[last] = sound
		default:
			sounds = append(sounds, sound)
		}
	}
	sounds = slices.DeleteFunc(sounds, func(s string) bool { return s == "" })
	vowelAt := func(i int) bool {
		return 0 <= i && i < len(sounds) && (sounds[i] == carried || sounds[i] != "" && isVowel(sounds[i][0]))
	}
	for i := len(sounds) - 1; i >= 0; i-- {
		// It is silent after a vowel and one consonant, if the word ends there or a consonant and a vowel follow.
		if sounds[i] == carried && vowelAt(i-2) && (i == len(sounds)-1 || vowelAt(i+2)) {
			sounds[i] = ""
		}
	}
	return strings.ReplaceAll(strings.Join(sounds, ""), carried, "a")
}
