package store_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

func TestASetKeepsEveryValueWhateverItsSize(t *testing.T) {
	type thing struct {
		key   string
		state pb.State
		minor int64
		odd   bool
		blob  []byte
	}
	ctx, db := t.Context(), storetest.Open(t)
	require.NoError(t, db.Exec(ctx, `CREATE TABLE things (key TEXT PRIMARY KEY, state INTEGER, minor BIGINT, odd BOOLEAN, blob BYTEA NOT NULL)`))
	for _, size := range []int{0, 1, 2, 300} {
		var things []thing
		for i := range size {
			things = append(things, thing{fmt.Sprintf(`%d "é\'<{%d`, size, i), pb.State(i % 5), 999999999999999999 - int64(i), i%2 == 1, []byte{0, 255, byte(i)}})
		}
		set := store.Given(things, "key, state, minor, odd, blob", func(x thing) []any { return []any{x.key, x.state, x.minor, x.odd, x.blob} })
		require.NoError(t, db.Write(ctx, func(tx store.Tx) error {
			require.NoError(t, set.Exec(ctx, tx, `INSERT INTO things SELECT key, state, $1, odd, blob FROM given WHERE TRUE ON CONFLICT DO NOTHING`, 0))
			changed, err := set.Changed(ctx, tx, `UPDATE things SET minor = given.minor FROM given WHERE things.key = given.key`)
			assert.Equal(t, size, changed)
			return err
		}))
		read, err := store.AllOf(ctx, db, set, func(row store.Row) (x thing, err error) {
			err = row.Scan(&x.key, (*int32)(&x.state), &x.minor, &x.odd, &x.blob)
			return x, err
		}, `SELECT things.* FROM given CROSS JOIN things WHERE things.key = given.key`)
		require.NoError(t, err)
		assert.ElementsMatch(t, things, read)
	}
}
