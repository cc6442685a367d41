package filerail

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// numbered is the reference of a payment, or from 100 the id of a file. The number is also a payment's trace.
func numbered(n int) string { return fmt.Sprintf("SL%03d00000000000000000000000", n) }

// sentIn stores payments of 1, 2, 3 and so on, by their numbers, as one block of a file. Those in dollars go by ACH.
func (b *bank) sentIn(file, block int, currency money.Currency, payments ...int) {
	ctx := b.t.Context()
	require.NoError(b.t, b.DB.Write(ctx, func(tx store.Tx) error {
		for _, n := range payments {
			p := &pb.Payment{Amount: money.Amount{Minor: int64(n%10) * 100, Currency: currency}.Proto(), Scheme: pb.Scheme_SCHEME_SEPA}
			if currency == "USD" {
				p.Scheme, p.Beneficiary = pb.Scheme_SCHEME_ACH, &pb.Beneficiary{RoutingNumber: "091000019", AccountNumber: "555"}
			}
			_, err := tx.Claim(ctx, &pb.Status{
				Org: "acme", Id: fmt.Sprint("p", n), Reference: numbered(n), Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_RUNNING, Process: &pb.Status_Payment{Payment: p},
			})
			require.NoError(b.t, err)
			_, err = transfer.BeginSubmission(ctx, tx, process.Reference(numbered(n)), b.Partner, b.now)
			require.NoError(b.t, err)
			_, err = tx.ExecContext(ctx, `INSERT INTO file_drafts (reference, name, state, partner, day, file, block, block_number, trace)
				VALUES ($1, '', 'delivered', $2, '2026-03-01', $3, $4, $5, $6)`, numbered(n), b.Partner, numbered(file), fmt.Sprint(numbered(file), "-", block), block, n)
			require.NoError(b.t, err)
		}
		return nil
	}))
}

// newlySettled lists the payments that were settled since it was last asked.
func (b *bank) newlySettled() (numbers []int) {
	for _, e := range b.taken {
		var n int
		if _, err := fmt.Sscanf(string(e.Reference), "SL%3d", &n); e.Type == callback.TransferSettled && assert.NoError(b.t, err) {
			assert.EqualValues(b.t, n%10*100, e.Amount.Minor)
			numbers = append(numbers, n)
		}
	}
	b.taken = nil
	return slices.Sorted(slices.Values(numbers))
}

func lumpSum(value, field, id string) string {
	return entry("DBIT", value, "L"+value, tag("Btch", tag(field, id)))
}

func TestALumpSumSettlesItsPaymentsOnlyIfTheSumsAgree(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.sentIn(100, 1, "EUR", 1, 2)
	b.sentIn(100, 2, "EUR", 3, 4)
	file := numbered(100)
	for content, want := range map[string][]int{
		camt053("s", lumpSum("10", "MsgId", file)):                                                                    {1, 2, 3, 4},
		camt054("n", lumpSum("7", "PmtInfId", file+"-2")):                                                             {3, 4},
		camt053("s", lumpSum("6", "PmtInfId", file+"-2")):                                                             nil,
		camt053("s", lumpSum("11", "MsgId", file)):                                                                    nil,
		strings.ReplaceAll(camt053("s", lumpSum("10", "MsgId", file)), "EUR", "CHF"):                                  nil,
		mt940(mtLine("D10", "NTRF"+file[:16], "Batch")):                                                               {1, 2, 3, 4},
		mt940(mtLine("D3", "NTRFKREF+", "KREF+"+file+"-1")):                                                           {1, 2},
		mt940(mtLine("D2", "NTRF"+numbered(2)[:16], "One")):                                                           {2},
		camt054("n", entry("DBIT", "5", "A", detail(numbered(1), ""), detail(numbered(4), ""))):                       {1, 4},
		camt053("s", entry("DBIT", "9", "B", detail(numbered(1), ""), detail(numbered(4), ""))):                       nil,
		camt053("s", entry("DBIT", "8", "C", detail(numbered(1), "", amount("1")), detail("other", "", amount("2")))): nil,
		strings.Replace(camt053("s", entry("DBIT", "10", "a total is not enough")), "03-01", "03-02", 1):              nil,
	} {
		b.sendStatement(content)
		assert.Equal(t, want, b.newlySettled(), content)
	}
	notes := len(b.notes())
	b.sentIn(5, 3, "EUR", 5)
	b.send(camt054("n", entry("DBIT", "1", "F", detail("", "Cost of "+numbered(5)))))
	assert.Len(t, b.notes(), notes, "a debit that only quotes one payment is no lump sum")

	b.sendStatement(camt053("s", entry("DBIT", "5", "A")))
	assert.Equal(t, []int{1, 4}, b.newlySettled(), "the notification gave its details")
}

func TestARejectionAfterALumpSumSettlesTheRest(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.sentIn(100, 1, "EUR", 1, 2, 3)
	b.send(camt054("n", lumpSum("4", "MsgId", numbered(100))))
	assert.Empty(t, b.taken)
	assert.Contains(t, strings.Join(b.notes(), ""), "is not the sum")

	require.NoError(t, b.DB.Write(t.Context(), func(tx store.Tx) error {
		_, _, err := tx.Accept(t.Context(), process.Reference(numbered(2)), &pb.Decision{
			DecisionId: "declined", Actor: &pb.Actor{Subject: "bank", Partner: true}, Wait: pb.Wait_WAIT_SETTLEMENT, Verdict: process.Reject,
		})
		return err
	}))
	b.send(tag("FIToFIPmtStsRpt", tag("TxInfAndSts", tag("OrgnlEndToEndId", numbered(2)), tag("TxSts", "RJCT"))))
	assert.Equal(t, []int{1, 3}, b.newlySettled())
}
