package filerail

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestABanksWordsAreTakenInSets(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.sentIn(100, 1, "EUR", 1, 2, 3)
	var statuses, entries, details string
	for n := 1; n <= 3; n++ {
		named := tag("Refs", tag("EndToEndId", numbered(n)))
		statuses += tag("TxInfAndSts", tag("OrgnlEndToEndId", numbered(n)), tag("TxSts", "ACSC"))
		entries += entry("DBIT", fmt.Sprint(n), fmt.Sprint("E", n), tag("TxDtls", named))
		details += tag("TxDtls", named, fmt.Sprintf(`<Amt Ccy="EUR">%d</Amt>`, n))
	}
	for _, content := range []string{
		tag("CstmrPmtStsRpt", tag("OrgnlGrpInfAndSts", tag("OrgnlMsgId", numbered(100)), tag("GrpSts", "ACSC"))),
		tag("CstmrPmtStsRpt", statuses),
		camt054("n", entries),
		camt054("n", entry("DBIT", "6", "D", details)),
		camt054("n", lumpSum("6", "MsgId", numbered(100))),
	} {
		b.sets = 0
		b.send(content)
		assert.Equal(t, []int{1, 2, 3}, b.newlySettled(), content)
		assert.Equal(t, 1, b.sets, content)
	}
}

func TestAWordThatCannotBePlacedSpoilsNoOtherOfItsSet(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.sentIn(100, 1, "EUR", 1, 2, 3)
	take := b.Take
	b.Take = func(ctx context.Context, e Event) error {
		if e.Reference == process.Reference(numbered(2)) {
			return Unplaced("refused")
		}
		return take(ctx, e)
	}
	status := func(n int) string {
		return tag("TxInfAndSts", tag("OrgnlEndToEndId", numbered(n)), tag("TxSts", "ACSC"))
	}
	all, err := read([]byte(tag("CstmrPmtStsRpt", status(9), status(2), strings.Repeat(status(1), atOnce), status(3))), "")
	require.NoError(t, err)
	done, err := b.handOver(t.Context(), all)
	require.NoError(t, err)
	require.Len(t, done.causes, 2)
	assert.Contains(t, done.causes[0], "no payment with this reference")
	assert.Contains(t, done.causes[1], "refused")
	assert.Equal(t, 2, b.sets)
	assert.Equal(t, []int{1, 3}, b.newlySettled()[atOnce-1:])
}

// BenchmarkInbound takes the answers on a full file from their bytes to stored decisions, as the server does.
func BenchmarkInbound(b *testing.B) {
	for name, answer := range map[string]func(file, details string) string{
		"pain.002": func(file, _ string) string {
			return tag("CstmrPmtStsRpt", tag("OrgnlGrpInfAndSts", tag("OrgnlMsgId", file), tag("GrpSts", "ACSC")))
		},
		"camt.054": func(file, details string) string {
			return camt054("n", entry("DBIT", fmt.Sprint(mostTransfers), file, details))
		},
		"sum": func(file, _ string) string {
			return camt053("s", entry("DBIT", fmt.Sprint(mostTransfers), file, tag("Btch", tag("MsgId", file))))
		},
	} {
		b.Run(name, func(b *testing.B) {
			in, ctx, stored := Inbox{Partner: "bank", DB: storetest.Open(b)}, b.Context(), 0
			in.TakeWords = func(ctx context.Context, words []Event) ([]error, error) {
				var offers []store.Offer
				for _, e := range words {
					offers = append(offers, store.Offer{Reference: e.Reference, Decision: &pb.Decision{
						DecisionId: e.ID, Actor: &pb.Actor{Subject: "bank", Partner: true}, Wait: pb.Wait_WAIT_SETTLEMENT, Verdict: process.Approve, Amount: e.Amount.Proto(),
					}})
				}
				stored += len(words)
				return make([]error, len(words)), in.DB.Write(ctx, func(tx store.Tx) error { _, err := tx.AcceptAll(ctx, offers); return err })
			}
			for b.Loop() {
				b.StopTimer()
				content := answer(fullFile(b, in.DB))
				b.StartTimer()
				all, err := read([]byte(content), ourIBAN)
				require.NoError(b, err)
				done, err := in.handOver(ctx, all)
				require.NoError(b, err)
				require.Empty(b, done.causes)
			}
			require.Equal(b, b.N*mostTransfers, stored)
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(stored), "µs/item")
		})
	}
}

// fullFile stores a delivered file of a batch's items, of a euro each. It returns its id, and a camt's details of them.
func fullFile(tb testing.TB, db *store.DB) (file, details string) {
	tb.Helper()
	ctx, file := tb.Context(), string(process.NewReference())
	var items []*pb.Status
	var text strings.Builder
	for row := range mostTransfers {
		key := process.Key{Org: "acme", ID: process.ID(fmt.Sprint(file, "~", row))}
		reference := string(process.PaymentReference(key))
		items = append(items, &pb.Status{
			Org: "acme", Id: string(key.ID), Reference: reference, Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_RUNNING,
			InBatch: &pb.InBatch{Reference: file}, Process: &pb.Status_Payment{Payment: &pb.Payment{Amount: euros(100).Proto()}},
		})
		text.WriteString(tag("TxDtls", tag("Refs", tag("EndToEndId", reference)), `<Amt Ccy="EUR">1</Amt>`))
	}
	set := store.Given(items, "reference", func(s *pb.Status) []any { return []any{s.GetReference()} })
	require.NoError(tb, db.Write(ctx, func(tx store.Tx) error {
		_, err := tx.ClaimAll(ctx, items)
		return errors.Join(err,
			set.Exec(ctx, tx, `INSERT INTO submissions (reference, partner, first_sent_at) SELECT reference, 'bank', 1 FROM given`),
			set.Exec(ctx, tx, `INSERT INTO file_drafts (reference, name, state, partner, file, block) SELECT reference, '', 'delivered', 'bank', $1, $1 FROM given`, file))
	}))
	return file, text.String()
}
