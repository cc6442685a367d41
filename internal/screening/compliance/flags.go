package compliance

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Payee is a bank account, and the payment to it that had some hits. It is empty where no account is paid.
type Payee struct {
	Account string
	Payment process.Reference
}

func (p Payee) has(hits []*pb.Hit) (found []finding) {
	for _, hit := range hits {
		found = append(found, finding{p, hit})
	}
	return found
}

// flagState is stored, so its spelling is fixed.
type flagState string

const (
	// open holds up the payments of the org that had the hit.
	open flagState = "open"
	// confirmed holds up every org's.
	confirmed flagState = "confirmed"
	cleared   flagState = "cleared"
)

// Flag keeps a payment's own hits on the account that it pays, so that another name does not get around them.
// One that was cleared opens again if its entry has changed.
func Flag(ctx context.Context, tx store.Tx, org process.Org, payee Payee, hits []*pb.Hit) error {
	return flagAll(ctx, tx, org, payee.has(hits))
}

func flagAll(ctx context.Context, tx store.Tx, org process.Org, found []finding) error {
	found = slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return f.Account == "" || f.hit.GetEarlierPayment() != "" })
	byKey := func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Payment, b.Payment), cmp.Compare(a.hit.GetId(), b.hit.GetId()))
	}
	// A statement may touch a row only once, and two that go in one order cannot deadlock.
	slices.SortStableFunc(found, byKey)
	found = slices.CompactFunc(found, func(a, b finding) bool { return byKey(a, b) == 0 })
	var failed error
	flags := store.Given(found, "account, payment, hit_id, version, hit", func(f finding) []any {
		blob, err := proto.Marshal(f.hit)
		failed = cmp.Or(failed, err)
		return []any{f.Account, f.Payment, f.hit.GetId(), f.hit.GetEntryVersion(), blob}
	})
	if failed != nil {
		return failed
	}
	return flags.Exec(ctx, tx, `INSERT INTO flags (account, payment, hit_id, version, hit, org, state, changed_at)
		SELECT account, payment, hit_id, version, hit, $1, $2, $3 FROM given WHERE true ON CONFLICT (account, payment, hit_id)
		DO UPDATE SET state = excluded.state, changed_at = excluded.changed_at, version = excluded.version, hit = excluded.hit
		WHERE flags.state <> $4 AND flags.version NOT IN ('', excluded.version)`, org, open, time.Now().UnixMicro(), confirmed)
}

// judgeFlags confirms the hits, whichever payment had them first. An approval clears only the payment's own.
func judgeFlags(ctx context.Context, tx store.Tx, org process.Org, payee Payee, hits []*pb.Hit, d *pb.Decision) error {
	if err := Flag(ctx, tx, org, payee, hits); err != nil || payee.Account == "" {
		return err
	}
	for _, hit := range hits {
		state, payment := confirmed, cmp.Or(process.Reference(hit.GetEarlierPayment()), payee.Payment)
		if d.GetVerdict() == process.Approve {
			state, payment = cleared, payee.Payment
		}
		if _, err := tx.ExecContext(ctx, `UPDATE flags SET state = $1, changed_at = $2 WHERE account = $3 AND payment = $4 AND hit_id = $5 AND state <> $6`,
			state, d.GetTime().AsTime().UnixMicro(), payee.Account, payment, hit.GetId(), confirmed); err != nil {
			return err
		}
	}
	return nil
}
