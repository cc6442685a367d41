package filerail

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const (
	ourIBAN = "DE89370400440532013000"
	ours    = "SL0000000000000000000000000A"
)

func euros(minor int64) money.Amount { return money.Amount{Minor: minor, Currency: "EUR"} }

var oneTransfer = rail.Transfer{Reference: ours, Amount: euros(10000), Beneficiary: rail.Beneficiary{Name: "Ada", IBAN: "NL91ABNA0417164300"}}

func folders(t *testing.T) config.Files {
	t.Helper()
	dir := t.TempDir()
	return config.Files{Outbox: filepath.Join(dir, "out"), Inbox: filepath.Join(dir, "in"), Debtor: config.Debtor{Name: "Acme", IBAN: ourIBAN}}
}

func newOutbox(t *testing.T) outbox {
	t.Helper()
	r, err := New(storetest.Open(t), folders(t))
	require.NoError(t, err)
	return r.(outbox)
}

func filesIn(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, filepath.Join(folder, entry.Name()))
		}
	}
	return names
}

// collect does what the bank's agent does, and counts the files.
func collect(t *testing.T, o outbox) int {
	t.Helper()
	names := filesIn(t, o.files.Outbox)
	for _, name := range names {
		require.NoError(t, os.Remove(name))
	}
	return len(names)
}

func assertState(t *testing.T, o outbox, want rail.State) {
	t.Helper()
	answer, err := o.LookUp(t.Context(), ours)
	require.NoError(t, err)
	assert.Equal(t, want, answer.State)
}

func TestOneFileIsDeliveredWhereverASendDies(t *testing.T) {
	t.Parallel()
	for steps, name := range []string{"at once", "with a draft", "with a stored draft", "after the rename"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o, state := newOutbox(t), rail.NotFound
			var draft draft
			for _, step := range []func() error{
				func() (err error) { draft, err = o.writeDraft(oneTransfer); return err },
				func() (err error) { draft, err = o.storeDraft(t.Context(), ours, draft); return err },
				func() error { state = rail.Pending; return os.Rename(o.path(draft.name), o.inOutbox(ours)) },
			}[:steps] {
				require.NoError(t, step())
			}
			delivered := collect(t, o)
			assertState(t, o, state)
			for range 2 {
				answer, err := o.Send(t.Context(), oneTransfer)
				require.NoError(t, err)
				assert.Equal(t, rail.Pending, answer.State)
				delivered += collect(t, o)
			}
			assert.Equal(t, 1, delivered)
			assertState(t, o, rail.Pending)
			assert.Empty(t, filesIn(t, o.files.Drafts))
		})
	}
}

func TestAStalledSendDeliversNoSecondFile(t *testing.T) {
	t.Parallel()
	o := newOutbox(t)
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() {
			_, err := o.Send(t.Context(), oneTransfer)
			assert.NoError(t, err)
		})
	}
	senders.Wait()
	assert.Equal(t, 1, collect(t, o))

	late, err := o.writeDraft(oneTransfer)
	require.NoError(t, err)
	stored, err := o.storeDraft(t.Context(), ours, late)
	require.NoError(t, err)
	assert.NotEqual(t, late.name, stored.name)
	_, err = o.Send(t.Context(), oneTransfer)
	require.NoError(t, err)
	assert.Zero(t, collect(t, o))
}

func TestAMissingFolderIsNoDelivery(t *testing.T) {
	t.Parallel()
	o := newOutbox(t)
	for _, folder := range []string{o.files.Outbox, o.files.Drafts} {
		require.NoError(t, os.Rename(folder, folder+".away"))
		_, err := o.Send(t.Context(), oneTransfer)
		require.Error(t, err)
		answer, _ := o.LookUp(t.Context(), ours)
		assert.NotEqual(t, rail.Pending, answer.State)
		require.NoError(t, os.Rename(folder+".away", folder))
	}
	_, err := o.Send(t.Context(), oneTransfer)
	require.NoError(t, err)
	assert.Equal(t, 1, collect(t, o))
}

// It is not parallel, since it counts allocations.
func TestASendDoesNotListABacklogOfDrafts(t *testing.T) {
	o := newOutbox(t)
	const backlog = 8 * draftsLookedAt
	for i := range backlog {
		require.NoError(t, os.WriteFile(o.path(fmt.Sprint("other-", i)), nil, 0o600))
	}
	assert.Less(t, testing.AllocsPerRun(1, func() {
		_, err := o.Send(t.Context(), oneTransfer)
		require.NoError(t, err)
	}), float64(backlog))
}

func TestARecalledFileNeverGoes(t *testing.T) {
	t.Parallel()
	draft := func(t *testing.T, o outbox) {
		t.Helper()
		d, err := o.writeDraft(oneTransfer)
		require.NoError(t, err)
		_, err = o.storeDraft(t.Context(), ours, d)
		require.NoError(t, err)
	}
	send := func(t *testing.T, o outbox) {
		t.Helper()
		_, err := o.Send(t.Context(), oneTransfer)
		require.NoError(t, err)
	}
	for name, c := range map[string]struct {
		before func(*testing.T, outbox)
		want   rail.State
	}{
		"not written":   {func(*testing.T, outbox) {}, rail.NotFound},
		"a draft":       {draft, rail.Withheld},
		"in the outbox": {send, rail.NotFound},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOutbox(t)
			c.before(t, o)
			for range 2 {
				answer, err := o.Recall(t.Context(), ours)
				require.NoError(t, err)
				assert.Equal(t, c.want, answer.State, "only a file that no agent could see is certain to be unsent")
				send(t, o)
				assert.Zero(t, collect(t, o))
				assertState(t, o, rail.NotFound)
			}
		})
	}
}

func TestARecallFailsWhileTheOutboxIsAway(t *testing.T) {
	t.Parallel()
	o := newOutbox(t)
	_, err := o.Send(t.Context(), oneTransfer)
	require.NoError(t, err)
	require.NoError(t, os.Rename(o.files.Outbox, o.files.Outbox+".away"))
	_, err = o.Recall(t.Context(), ours)
	require.Error(t, err, "the file would go once the folder is back")
}

func TestALostDraftIsNoDelivery(t *testing.T) {
	t.Parallel()
	o := newOutbox(t)
	d, err := o.writeDraft(oneTransfer)
	require.NoError(t, err)
	_, err = o.storeDraft(t.Context(), ours, d)
	require.NoError(t, err)
	for _, name := range filesIn(t, o.files.Drafts) {
		require.NoError(t, os.Remove(name))
	}
	_, err = o.Send(t.Context(), oneTransfer)
	require.ErrorIs(t, err, errDraftLost)
	_, err = o.LookUp(t.Context(), ours)
	require.ErrorIs(t, err, errDraftLost)
}
