package webhook

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var (
	erp      = Key{Org: "acme", ID: "erp"}
	firstKey = codec.NewKey()
)

// fixture is a courier with one endpoint, which is down.
type fixture struct {
	*Courier
	t        *testing.T
	up       atomic.Bool
	requests atomic.Int64
	// retryAfter is the header of its refusals.
	retryAfter  atomic.Value
	url, secret string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	courier, err := NewCourier(storetest.Open(t), config.Config{
		Encryption: config.Encryption{Keys: []config.Secret{config.Secret(firstKey)}},
		Webhooks:   config.Webhooks{AllowPrivate: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}},
	}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	f := &fixture{t: t, Courier: courier}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if f.requests.Add(1); !f.up.Load() {
			if pause, ok := f.retryAfter.Load().(string); ok {
				w.Header().Set("Retry-After", pause)
			}
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(receiver.Close)
	f.url = receiver.URL
	_, f.secret, err = Create(t.Context(), f.db, f.keys, erp, f.url, process.Person{"alice"})
	require.NoError(t, err)
	return f
}

func (f *fixture) exec(statement string, args ...any) {
	require.NoError(f.t, f.db.Exec(f.t.Context(), statement, args...))
}

// backlog makes events from 1 to n, whose retries fell due some time ago.
func (f *fixture) backlog(n int, ago time.Duration) {
	f.exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
		INSERT INTO events SELECT 'acme', i, 'SL', CAST(i AS TEXT), $2 FROM n`, n, []byte("\n\x01e"))
	f.exec(`INSERT INTO deliveries (org, endpoint, number, retry, owed_since, due_at) SELECT org, 'erp', number, 1, $1, $1 FROM events`,
		time.Now().Add(-ago).UnixMicro())
}

// look does what Run does at one tick, and counts the requests that it makes.
func (f *fixture) look() int64 {
	due, err := f.due(f.t.Context())
	require.NoError(f.t, err)
	for _, e := range due {
		require.NoError(f.t, f.serve(f.t.Context(), e.Key))
	}
	return f.requests.Swap(0)
}

func (f *fixture) count(where string) int {
	n, err := store.One(f.t.Context(), f.db, store.Value[int], `SELECT COUNT(*) FROM deliveries WHERE `+where)
	require.NoError(f.t, err)
	return n
}

func TestADeadEndpointsBacklogRestsAndHoldsUpNothingNew(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.backlog(50, time.Hour)
	assert.EqualValues(t, atOnce, f.look())
	f.exec(`UPDATE endpoints SET failing_since = failing_since - $1`, time.Hour.Microseconds())
	assert.Equal(t, []int64{atOnce, 0}, []int64{f.look(), f.look()})

	require.NoError(t, Resend(t.Context(), f.db, erp, 1, process.Person{"alice"}))
	assert.EqualValues(t, 1, f.look())

	f.up.Store(true)
	require.NoError(t, Resend(t.Context(), f.db, erp, 1, process.Person{"alice"}))
	f.look()
	assert.Zero(t, f.count(`attempts = 0`), "one success ends the rest")
}

func TestAnEndpointGetsThePauseThatItAsksFor(t *testing.T) {
	t.Parallel()
	for header, want := range map[string]time.Duration{
		"600": 10 * time.Minute, time.Now().Add(30 * time.Minute).UTC().Format(http.TimeFormat): 30 * time.Minute, "9999999": longestPause,
	} {
		f := newFixture(t)
		f.retryAfter.Store(header)
		f.backlog(20, 0)
		f.exec(`UPDATE deliveries SET retry = 0`)
		assert.Equal(t, []int64{atOnce, 0}, []int64{f.look(), f.look()}, "first attempts wait too")
		log, err := Log(t.Context(), f.db, f.endpoint(), 100, 100)
		require.NoError(t, err)
		require.Len(t, log, 20)
		for _, d := range log {
			assert.WithinDuration(t, time.Now().Add(want), d.GetNextAttemptAt().AsTime(), 2*time.Minute)
		}

		f.exec(`UPDATE endpoints SET quiet_until = quiet_until - $1`, want.Microseconds())
		assert.EqualValues(t, atOnce, f.look(), "the pause is over")
		require.NoError(t, Resend(t.Context(), f.db, erp, 1, process.Person{"alice"}))
		assert.Positive(t, f.look(), "a resend ends it")
	}
}

func TestABacklogIsGivenUpWithoutAnAttemptAtEach(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.backlog(50, giveUpAfter+time.Hour)
	assert.EqualValues(t, atOnce, f.look())
	assert.Equal(t, 50, f.count(`state = 3`))
}

func TestOnlyWhatIsLongOverLeavesTheLog(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.backlog(rowsAtOnce+10, logLife+time.Hour)
	f.exec(`UPDATE deliveries SET state = 2 WHERE number > 1`)
	f.exec(`UPDATE deliveries SET due_at = $1 WHERE number = 2`, time.Now().UnixMicro())
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() { f.keepPruning(ctx); close(stopped) }()
	assert.Eventually(t, func() bool { return f.count(`number > 2`) == 0 }, 20*time.Second, 10*time.Millisecond)
	stop()
	<-stopped
	assert.Equal(t, 2, f.count(`TRUE`))
}

func TestALongLogIsDeletedInParts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.backlog(rowsAtOnce+10, 0)
	// The last transaction fails, which leaves to be seen what those before it did.
	f.exec(`ALTER TABLE endpoints RENAME TO away`)
	require.Error(t, Delete(t.Context(), f.db, erp, process.Person{"alice"}))
	assert.Zero(t, f.count(`TRUE`))
	f.exec(`ALTER TABLE away RENAME TO endpoints`)
	require.NoError(t, Delete(t.Context(), f.db, erp, process.Person{"alice"}))
	require.ErrorIs(t, Delete(t.Context(), f.db, erp, process.Person{"alice"}), store.ErrNotFound)
}

func TestALookScansNoTable(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), t.TempDir()+"/sluice.db")
	require.NoError(t, err)
	defer db.Close()
	plan, err := store.All(t.Context(), db, func(row store.Row) (step string, err error) {
		err = row.Scan(new(int), new(int), new(int), &step)
		return step, err
	}, `EXPLAIN QUERY PLAN `+selectDue, 1)
	require.NoError(t, err)
	for _, step := range plan {
		assert.NotRegexp(t, `^SCAN (e|deliveries)`, step)
	}
}
