package filerail

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// bank is an inbox, after one payment of 100 EUR was sent. Every file has one name, with an account number in it.
type bank struct {
	Inbox
	t     *testing.T
	now   time.Time
	taken []Event
	// sets counts the calls of TakeWords.
	sets int
	// reconciled counts the reconciliations that were asked for.
	reconciled *atomic.Int32
	logged     strings.Builder
}

const fileName = ourIBAN + ".xml"

var settledReport = pain002(tag("GrpSts", "ACSC"), "")

func newBank(t *testing.T) *bank {
	t.Helper()
	b := &bank{t: t, now: time.Now(), reconciled: new(atomic.Int32)}
	b.Inbox = Inbox{
		Partner: "bank", Files: folders(t), DB: storetest.Open(t), Log: slog.New(slog.NewTextHandler(&b.logged, nil)),
		Take: func(_ context.Context, e Event) error { b.taken = append(b.taken, e); return nil },
		TakeWords: func(ctx context.Context, words []Event) (failures []error, _ error) {
			b.sets++
			for _, e := range words {
				failures = append(failures, b.Take(ctx, e))
			}
			return failures, nil
		},
		IsOurs: is(ourIBAN), Reconcile: b.reconcileFile,
		AccountCurrency: func(_ context.Context, key process.AccountKey) (money.Currency, error) {
			return map[string]money.Currency{"acme/eur": "EUR", "acme/usd": "USD", "platform/eur": "EUR"}[key.String()], nil
		},
	}
	require.NoError(t, b.DB.Write(t.Context(), func(tx store.Tx) error {
		_, err := tx.Claim(t.Context(), &pb.Status{
			Org: "acme", Id: "p", Reference: ours, Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_RUNNING,
			Process: &pb.Status_Payment{Payment: &pb.Payment{Amount: oneTransfer.Amount.Proto()}},
		})
		if err == nil {
			_, err = transfer.BeginSubmission(t.Context(), tx, ours, b.Partner, b.now)
		}
		return err
	}))
	b.poll(0)
	return b
}

func (b *bank) write(content string) {
	require.NoError(b.t, os.WriteFile(b.path(fileName), []byte(content), 0o600))
}

func (b *bank) poll(after time.Duration) {
	b.now = b.now.Add(after)
	require.NoError(b.t, b.Poll(b.t.Context(), b.now))
}

func (b *bank) send(content string) {
	b.write(content)
	b.poll(0)
	b.poll(0)
}

func (b *bank) notes() (all []string) {
	for _, name := range filesIn(b.t, b.path(failedFolder)) {
		if strings.HasSuffix(name, ".txt") {
			note, err := os.ReadFile(name)
			require.NoError(b.t, err)
			all = append(all, string(note))
		}
	}
	return all
}

func TestAFileIsLeftWhileItGrows(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	for end := 0; end < len(settledReport); end += 40 {
		b.send(settledReport[:end])
		b.poll(59 * time.Second)
	}
	assert.Empty(t, b.taken)
	b.send(settledReport)
	assert.Len(t, b.taken, 1)
	assert.Empty(t, b.notes())
	assert.Len(t, filesIn(t, b.path(doneFolder)), 1)
}

func TestWhatCannotBeReadOrPlacedIsKeptBesideItsCause(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	stranger := strings.ReplaceAll(settledReport, ours, "SL1")
	causes := map[string]string{
		settledReport[:60]:   "unexpected EOF",
		"%PDF":               "holds no pain.002",
		tag("BkToCstmrStmt"): "holds no statement",
		settledReport + strings.Repeat(" ", maxBytes): "limit of 32 MiB",
		tag("Both", stranger, settledReport):          `"SL1": no payment with this reference`,
	}
	for content, cause := range causes {
		b.send(content)
		b.poll(time.Minute)
		assert.Contains(t, strings.Join(b.notes(), ""), cause)
	}
	assert.Len(t, b.taken, 1)
	assert.Len(t, filesIn(t, b.path(failedFolder)), 2*len(causes))
	assert.Equal(t, len(causes), strings.Count(b.logged.String(), "needs an operator"))
	assert.NotContains(t, b.logged.String(), ourIBAN)
}

func TestAFileOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	b, outage := newBank(t), errors.New("down")
	take := b.Take
	b.Take = func(context.Context, Event) error { return outage }
	b.write(settledReport)
	b.poll(0)
	require.ErrorIs(t, b.Poll(t.Context(), b.now.Add(time.Hour)), outage)
	b.Take = take
	b.poll(time.Hour)
	assert.Len(t, b.taken, 1)
	assert.Len(t, filesIn(t, b.path(doneFolder)), 1)
}

func TestAFileThatIsReplacedWhileItIsReadIsReadAgain(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	take := b.Take
	b.Take = func(ctx context.Context, e Event) error {
		b.write(camt054("n", entry("CRDT", "5", "b")))
		b.Take = take
		return take(ctx, e)
	}
	b.send(settledReport)
	b.poll(0)
	b.poll(0)
	assert.Len(t, b.taken, 2)
}

func TestTwoServersPutAFileAwayOnce(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.write(settledReport)
	var servers, reading sync.WaitGroup
	reading.Add(2)
	for range 2 {
		inbox := b.Inbox
		inbox.TakeWords = func(context.Context, []Event) ([]error, error) {
			reading.Done()
			reading.Wait()
			return []error{Unplaced("refused")}, nil
		}
		servers.Go(func() { assert.NoError(t, errors.Join(inbox.Poll(t.Context(), b.now), inbox.Poll(t.Context(), b.now))) })
	}
	servers.Wait()
	assert.Len(t, filesIn(t, b.path(failedFolder)), 2, "the file, and one note")
}
