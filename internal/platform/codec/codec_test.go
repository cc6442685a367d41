package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
)

func with(t *testing.T, keys ...string) codec.Codec {
	t.Helper()
	c, err := codec.New(keys)
	require.NoError(t, err)
	return c
}

var plain = []*common.Payload{{Metadata: map[string][]byte{"encoding": []byte("json/plain")}, Data: []byte(`"Ada Tiles"`)}}

func TestTheFirstKeyEncryptsAndAnyDecrypts(t *testing.T) {
	t.Parallel()
	old, next := codec.NewKey(), codec.NewKey()
	sealed, err := with(t, old, next).Encode(plain)
	require.NoError(t, err)
	assert.NotContains(t, sealed[0].String(), "Ada")

	opened, err := with(t, next, old).Decode(sealed)
	require.NoError(t, err)
	assert.True(t, plain[0].Equal(opened[0]))
	_, err = with(t, next).Decode(sealed)
	require.ErrorIs(t, err, codec.ErrUnknownKey)
}

func TestWhatNoKeyHolderWroteIsRefused(t *testing.T) {
	t.Parallel()
	c := with(t, codec.NewKey())
	_, err := c.Decode(plain)
	require.ErrorIs(t, err, codec.ErrForeign)

	sealed, err := c.Encode(plain)
	require.NoError(t, err)
	for i := range sealed[0].GetData() {
		sealed[0].Data[i] ^= 1
		_, err = c.Decode(sealed)
		require.ErrorIs(t, err, codec.ErrForeign, "byte %d", i)
		sealed[0].Data[i] ^= 1
	}
}

func TestAKeyHasThirtyTwoBytes(t *testing.T) {
	t.Parallel()
	_, err := codec.New([]string{"c2hvcnQ="})
	require.ErrorContains(t, err, "32 bytes")
	_, err = with(t).Encode(plain)
	require.Error(t, err, "with no key nothing goes out in the clear")
}
