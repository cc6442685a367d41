package compliance

import (
	"cmp"
	"context"
	"fmt"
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
	for _, hit := range hits {
		if payee.Account == "" || hit.GetEarlierPayment() != "" {
			continue
		}
		blob, err := proto.Marshal(hit)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO flags (account, payment, hit_id, org, state, changed_at, version, hit)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (account, payment, hit_id)
			DO UPDATE SET state = excluded.state, changed_at = excluded.changed_at, version = excluded.version, hit = excluded.hit
			WHERE flags.state <> $9 AND flags.version NOT IN ('', excluded.version)`,
			payee.Account, payee.Payment, hit.GetId(), org, open, time.Now().UnixMicro(), hit.GetEntryVersion(), blob, confirmed); err != nil {
			return err
		}
	}
	return nil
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

type flag struct {
	payment string
	state   flagState
	changed time.Time
	hit     *pb.Hit
}

func scanFlag(row store.Row) (flag, error) {
	f := flag{hit: &pb.Hit{}}
	var micros int64
	var blob []byte
	if err := row.Scan(&f.payment, &f.state, &micros, &blob); err != nil {
		return f, err
	}
	f.changed = time.UnixMicro(micros)
	return f, proto.Unmarshal(blob, f.hit)
}

// inherited returns the hits of earlier payments to a party's account, one for each entry. One that the party has open
// itself is left out, unless it is confirmed, which its analyst must be told.
func (c Checker) inherited(ctx context.Context, org process.Org, own process.Reference, party process.Party, has []*pb.Hit) (hits []*pb.Hit, err error) {
	flags, err := store.All(ctx, c.DB, scanFlag, `SELECT payment, state, changed_at, hit FROM flags
		WHERE account = $1 AND payment <> $2 AND (state = $3 OR state = $4 AND org = $5) ORDER BY state = $3 DESC, changed_at DESC`,
		party.Account, own, confirmed, open, org)
	for _, f := range flags {
		same := func(h *pb.Hit) bool { return h.GetId() == f.hit.GetId() }
		if slices.ContainsFunc(hits, same) || f.state == open && slices.ContainsFunc(process.Uncleared(has), same) {
			continue
		}
		hit := f.hit
		hit.Why = fmt.Sprintf("an earlier payment to this account had this hit, which is %s, on %q", f.state, hit.GetScreened())
		hit.EarlierPayment, hit.Field, hit.Screened, hit.Confirmed = f.payment, "beneficiary", party.Texts[0].Text, f.state == confirmed
		// Only an analyst who could know of the flag has cleared it.
		found, err := clearancesFor(ctx, c.DB, org, party.Account, hit)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(found, func(c *pb.Clearance) bool {
			return c.GetTime().AsTime().After(f.changed) && (c.GetDespiteConfirmed() || !hit.GetConfirmed())
		}); i >= 0 {
			hit.Cleared = found[i]
		}
		hits = append(hits, hit)
	}
	return hits, err
}
