package compliance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

type flag struct {
	Payee
	state   flagState
	changed time.Time
	hit     *pb.Hit
}

func scanFlag(row store.Row) (flag, error) {
	f := flag{hit: &pb.Hit{}}
	var micros int64
	var blob []byte
	if err := row.Scan(&f.Account, &f.Payment, &f.state, &micros, &blob); err != nil {
		return f, err
	}
	f.changed = time.UnixMicro(micros)
	return f, proto.Unmarshal(blob, f.hit)
}

// flagsOn returns, by account, the flags that hold up an org's payments: the confirmed first, and then the newest.
func flagsOn(ctx context.Context, q store.Querier, org process.Org, subjects []Subject) (map[string][]flag, error) {
	byAccount := make(map[string][]flag, len(subjects))
	for _, s := range subjects {
		if s.Party.Account != "" {
			byAccount[s.Party.Account] = nil
		}
	}
	flags, err := store.AllOf(ctx, q, store.Keys("paid", slices.Collect(maps.Keys(byAccount))), scanFlag,
		`SELECT account, payment, state, changed_at, hit FROM given CROSS JOIN flags
		WHERE account = paid AND (state = $1 OR state = $2 AND org = $3) ORDER BY state = $1 DESC, changed_at DESC, payment, hit_id`, confirmed, open, org)
	for _, f := range flags {
		byAccount[f.Account] = append(byAccount[f.Account], f)
	}
	return byAccount, err
}

// inherit adds to each party's findings the hits of other payments to its account, one for each entry. One that the
// party has open itself is left out, unless it is confirmed, which its analyst must be told.
func (c Checker) inherit(ctx context.Context, org process.Org, subjects []Subject, all []*pb.Findings) error {
	flags, err := flagsOn(ctx, c.DB, org, subjects)
	if err != nil {
		return err
	}
	var inherited []finding
	var flagged []time.Time
	for i, s := range subjects {
		own, hits := process.Uncleared(all[i].GetHits()), []*pb.Hit{}
		for _, f := range flags[s.Party.Account] {
			same := func(h *pb.Hit) bool { return h.GetId() == f.hit.GetId() }
			if f.Payment == s.Reference || slices.ContainsFunc(hits, same) || f.state == open && slices.ContainsFunc(own, same) {
				continue
			}
			hits, flagged = append(hits, f.on(s.Party)), append(flagged, f.changed)
		}
		all[i].Hits = append(all[i].Hits, hits...)
		inherited = append(inherited, Payee{s.Party.Account, s.Reference}.has(hits)...)
	}
	clearances, err := clearancesFor(ctx, c.DB, org, inherited)
	for i, each := range clearances {
		hit := inherited[i].hit
		// Only an analyst who could know of the flag has cleared it.
		if at := slices.IndexFunc(each, func(c *pb.Clearance) bool {
			return c.GetTime().AsTime().After(flagged[i]) && (c.GetDespiteConfirmed() || !hit.GetConfirmed())
		}); at >= 0 {
			hit.Cleared = each[at]
		}
	}
	return err
}

// on is the flag as a hit on another party.
func (f flag) on(party process.Party) *pb.Hit {
	hit := proto.CloneOf(f.hit)
	hit.Why = fmt.Sprintf("an earlier payment to this account had this hit, which is %s, on %q", f.state, hit.GetScreened())
	hit.EarlierPayment, hit.Field, hit.Screened, hit.Confirmed = string(f.Payment), "beneficiary", party.Texts[0].Text, f.state == confirmed
	return hit
}
