package batch

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/controls"
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// PastDailyTotal is what Open answers, in the ledger's place, when the controls refuse.
const PastDailyTotal ledger.Result = "past the daily total"

// Open gives a record to each row that lacks one, has the controls weigh and count it, and reserves its money too
// if asked. It stops at a refusal.
func (b Batch) Open(ctx context.Context, reserve bool) (ledger.Result, error) {
	warnings, err := b.Warnings(ctx)
	if err != nil {
		return "", err
	}
	policy := proto.CloneOf(b.Status.GetPolicy())
	if len(warnings) > 0 {
		policy.Approvals = max(1, policy.GetApprovals())
	}
	return resultOf(b.eachUnopened(ctx, func(tx store.Tx, items []*pb.Status) error {
		if reserve {
			if err := b.reserveFirst(ctx, tx, items); err != nil {
				return err
			}
		}
		return b.claim(ctx, tx, policy, items)
	}))
}

func (b Batch) eachUnopened(ctx context.Context, open func(store.Tx, []*pb.Status) error) error {
	after, err := b.DB.LastItem(ctx, b.reference())
	for err == nil {
		var rows []row
		if rows, err = b.rows(ctx, "TRUE", after, b.DB.Chunk()); len(rows) == 0 {
			break
		}
		after = rows[len(rows)-1].GetInBatch().GetRow()
		items := convert(rows, func(r row) *pb.Status { return batches.Open(b.Status, r.Status) })
		err = b.DB.Write(ctx, func(tx store.Tx) error { return open(tx, items) })
	}
	return err
}

// reserveFirst looks at the whole total before the first chunk, so that a batch which is short holds nothing at all.
func (b Batch) reserveFirst(ctx context.Context, tx store.Tx, items []*pb.Status) error {
	account, err := ledger.Lock(ctx, tx, b.account())
	if err != nil {
		return err
	}
	opened, err := store.Tally(ctx, tx, b.reference(), b.total().Currency)
	if no := account.Refusal(b.total().Minor); err != nil || len(opened) == 0 && no != "" {
		return cmp.Or[error](err, refusal(no))
	}
	return reserve(ctx, tx, items)
}

// claim is controls.Claim for items. What the controls say of one, they say of its batch.
func (b Batch) claim(ctx context.Context, tx store.Tx, policy *pb.Policy, items []*pb.Status) error {
	// The reader's own warnings delay nothing, so they are kept apart until the end.
	read := convert(items, func(s *pb.Status) []pb.Warning { return s.GetPayment().GetWarnings() })
	for _, s := range items {
		s.GetPayment().Warnings = nil
	}
	before := proto.CloneOf(policy)
	if err := controls.Weigh(ctx, tx, policy, items); err != nil {
		return err
	}
	var warnings []pb.Warning
	var flagged []*pb.Status
	for i, s := range items {
		if p := s.GetPayment(); len(p.GetWarnings()) > 0 {
			warnings, flagged = controls.Warn(warnings, p.GetWarnings()...), append(flagged, s)
		}
		s.GetPayment().Warnings = controls.Warn(read[i], s.GetPayment().GetWarnings()...)
	}
	switch claimed, err := tx.ClaimAll(ctx, items); {
	case err != nil:
		return err
	case len(claimed) == 0:
		// Another attempt has opened them, and they have been weighed against themselves.
		proto.Reset(policy)
		proto.Merge(policy, before)
		return nil
	case len(claimed) < len(items):
		return fmt.Errorf("another process has the id of a row from %d on", items[0].GetInBatch().GetRow())
	case policy.GetPastDailyTotal():
		return refusal(PastDailyTotal)
	}
	controls.Count(tx, policy, items)
	return b.putWarnings(ctx, tx, warnings, flagged)
}

func (b Batch) putWarnings(ctx context.Context, tx store.Tx, warnings []pb.Warning, flagged []*pb.Status) error {
	if err := store.Given(flagged, "wanted", func(s *pb.Status) []any { return []any{s.GetInBatch().GetRow()} }).Exec(ctx, tx,
		`UPDATE batch_rows SET flagged = TRUE FROM given WHERE batch = $1 AND number = wanted`, b.reference()); err != nil {
		return err
	}
	return store.Given(warnings, "warning", func(w pb.Warning) []any { return []any{w} }).Exec(ctx, tx,
		`INSERT INTO batch_warnings (batch, warning) SELECT $1, warning FROM given WHERE TRUE ON CONFLICT DO NOTHING`, b.reference())
}

// Warnings are what the controls have said of the rows. Each calls for an approval.
func (b Batch) Warnings(ctx context.Context) ([]pb.Warning, error) {
	return store.All(ctx, b.DB, func(row store.Row) (w pb.Warning, err error) {
		err = row.Scan((*int32)(&w))
		return w, err
	}, `SELECT warning FROM batch_warnings WHERE batch = $1 ORDER BY warning`, b.reference())
}
