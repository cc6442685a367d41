// Package codec encrypts everything that Sluice hands to Temporal, and the secrets in its database.
package codec

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"
)

const (
	encoding    = "binary/encrypted"
	metadataKey = "encryption-key-id"
	keyBytes    = 32
	saltBytes   = 16
)

var (
	// ErrUnknownKey means that the payload may be good, and this config lacks its key.
	ErrUnknownKey = errors.New("the payload is encrypted with a key that encryption.keys lacks")
	// ErrForeign means that no holder of a key wrote the payload.
	ErrForeign = errors.New("the payload was not encrypted by Sluice")
)

// NewKey makes a key.
func NewKey() string {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // never fails
	return base64.StdEncoding.EncodeToString(key)
}

// Codec encrypts with its first key, and decrypts with any. It refuses a payload that is not
// encrypted, so that access to Temporal is not enough to decide a payment.
type Codec struct {
	current string
	keys    map[string][]byte
}

// New takes keys of 32 bytes, in base64.
func New[S ~string](keys []S) (Codec, error) {
	c := Codec{keys: map[string][]byte{}}
	for i, text := range keys {
		key, err := base64.StdEncoding.DecodeString(string(text))
		if err != nil || len(key) != keyBytes {
			return Codec{}, errors.New("a key is the base64 of 32 bytes: make one with `openssl rand -base64 32`")
		}
		id := fmt.Sprintf("%.8x", sha256.Sum256(append([]byte("sluice key id "), key...)))
		if c.keys[id] = key; i == 0 {
			c.current = id
		}
	}
	return c, nil
}

// cipherFor derives a key for one payload. GCM with random nonces is safe for 2^32 messages under a
// key, which a busy system would pass within days.
func cipherFor(key, salt []byte) (cipher.AEAD, error) {
	derived, err := hkdf.Expand(sha256.New, key, "sluice payload "+string(salt), keyBytes)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (c Codec) seal(plain, owner []byte) ([]byte, error) {
	if c.current == "" {
		return nil, errors.New("encryption.keys is empty")
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	aead, err := cipherFor(c.keys[c.current], salt)
	if err != nil {
		return nil, err
	}
	return aead.Seal(salt, nil, plain, owner), nil
}

func (c Codec) open(keyID string, data, owner []byte) ([]byte, error) {
	if keyID == "" || len(data) < saltBytes {
		return nil, ErrForeign
	}
	if c.keys[keyID] == nil {
		return nil, fmt.Errorf("%w: %.32q", ErrUnknownKey, keyID)
	}
	aead, err := cipherFor(c.keys[keyID], data[:saltBytes])
	if err != nil {
		return nil, err
	}
	plain, err := aead.Open(nil, nil, data[saltBytes:], owner)
	if err != nil {
		return nil, ErrForeign
	}
	return plain, nil
}

// Encode implements converter.PayloadCodec.
func (c Codec) Encode(payloads []*common.Payload) ([]*common.Payload, error) {
	return each(payloads, func(p *common.Payload) (*common.Payload, error) {
		plain, err := proto.Marshal(p)
		if err != nil {
			return nil, err
		}
		data, err := c.seal(plain, nil)
		return &common.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(encoding), metadataKey: []byte(c.current)}, Data: data}, err
	})
}

// Decode implements converter.PayloadCodec.
func (c Codec) Decode(payloads []*common.Payload) ([]*common.Payload, error) {
	return each(payloads, func(p *common.Payload) (*common.Payload, error) {
		if string(p.GetMetadata()[converter.MetadataEncoding]) != encoding {
			return nil, ErrForeign
		}
		plain, err := c.open(string(p.GetMetadata()[metadataKey]), p.GetData(), nil)
		if err != nil {
			return nil, err
		}
		decoded := &common.Payload{}
		return decoded, proto.Unmarshal(plain, decoded)
	})
}

func each(payloads []*common.Payload, change func(*common.Payload) (*common.Payload, error)) (changed []*common.Payload, err error) {
	changed = make([]*common.Payload, len(payloads))
	for i, p := range payloads {
		if changed[i], err = change(p); err != nil {
			return nil, err
		}
	}
	return changed, nil
}
