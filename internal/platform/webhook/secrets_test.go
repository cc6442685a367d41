package webhook

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
)

func (f *fixture) endpoint() Endpoint {
	e, err := Get(f.t.Context(), f.db, erp)
	require.NoError(f.t, err)
	return e
}

// restart gives the fixture other keys.
func (f *fixture) restart(keys ...string) {
	var err error
	f.keys, err = codec.New(keys)
	require.NoError(f.t, err)
	require.NoError(f.t, Reseal(f.t.Context(), f.db, f.keys, f.log))
}

// secrets are those that sign. It checks that none is stored as it is.
func (f *fixture) secrets() []string {
	e := f.endpoint()
	current, older, err := e.signers(f.keys)
	require.NoError(f.t, err)
	for _, secret := range append(older, current) {
		assert.NotContains(f.t, e.secret+e.oldSecret, secret[len("whsec_"):])
	}
	return append(older, current)
}

func TestASecretIsShownOnlyToWhoeverMadeIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	expect := func(by, want string, refusal error) {
		_, secret, err := Create(t.Context(), f.db, f.keys, erp, f.url, process.Person{by})
		require.ErrorIs(t, err, refusal)
		assert.Equal(t, want, secret)
	}
	expect("alice", f.secret, nil)
	expect("bob", "", ErrOthersSecret)
	bobs, err := Rotate(t.Context(), f.db, f.keys, erp, process.Person{"bob"})
	require.NoError(t, err)
	expect("alice", "", ErrOthersSecret)
	expect("bob", bobs, nil)
	assert.Equal(t, []string{f.secret, bobs}, f.secrets())
}

func TestPlainSecretsAreEncryptedAndFollowTheFirstKey(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, err := Rotate(t.Context(), f.db, f.keys, erp, process.Person{"alice"})
	require.NoError(t, err)
	plain := []string{signing.NewSecret(), signing.NewSecret()}
	f.exec(`UPDATE endpoints SET old_secret = $1, secret = $2`, plain[0], plain[1])
	next := codec.NewKey()
	for _, keys := range [][]string{{firstKey}, {firstKey, next}, {next, firstKey}, {next}} {
		f.restart(keys...)
		assert.Equal(t, plain, f.secrets())
	}
}

func TestAMissingKeyLosesNoSecretAndARotationDoesWithoutIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.restart(codec.NewKey())
	_, _, err := f.endpoint().signers(f.keys)
	require.ErrorIs(t, err, codec.ErrUnknownKey)
	f.restart(firstKey)
	assert.Equal(t, []string{f.secret}, f.secrets())
	_, err = Key{Org: "other", ID: erp.ID}.open(f.keys, f.endpoint().secret)
	require.ErrorIs(t, err, codec.ErrForeign, "it is of no use in another row")

	f.restart(codec.NewKey())
	fresh, err := Rotate(t.Context(), f.db, f.keys, erp, process.Person{"alice"})
	require.NoError(t, err)
	assert.Equal(t, []string{fresh}, f.secrets())
}
