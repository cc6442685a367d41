package codec

import (
	"encoding/base64"
	"strings"
)

// Sealed is an encrypted text as the database holds it: the key's id, a colon, and base64.
type Sealed string

// Seal encrypts a text with the first key. It opens only for the same owner, so it cannot be copied to another row.
func (c Codec) Seal(text, owner string) (Sealed, error) {
	data, err := c.seal([]byte(text), []byte(owner))
	return Sealed(c.current + ":" + base64.StdEncoding.EncodeToString(data)), err
}

// Open decrypts what Seal made, with any of the keys.
func (c Codec) Open(s Sealed, owner string) (string, error) {
	id, encoded, _ := strings.Cut(string(s), ":")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "", ErrForeign
	}
	text, err := c.open(id, data, []byte(owner))
	return string(text), err
}

// IsCurrent reports whether a text was sealed with the first key.
func (c Codec) IsCurrent(s Sealed) bool { return strings.HasPrefix(string(s), c.current+":") }
