package controls

import (
	"cmp"
	"context"
	"maps"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

func init() { store.OnEnd(uncount) }

// wholeOrg stands in the place of an account, for all that an org pays.
const wholeOrg = ""

// sum is in minor units. It stops at the largest amount, so that a flood of huge payments cannot overflow it.
type sum struct{ unapproved, total int64 }

func (s sum) plus(a money.Amount) sum {
	return sum{min(money.MaxMinor+1, s.unapproved+a.Minor), min(money.MaxMinor+1, s.total+a.Minor)}
}

// spentAround sums what counts within a day of some payments, for their org and, if asked, for each of their accounts.
func spentAround(ctx context.Context, q store.Querier, all []outgoing, byAccount bool) (map[string]sum, error) {
	first, last := all[0].window(day)
	accounts := map[string]bool{wholeOrg: true}
	for _, o := range all {
		from, to := o.window(day)
		if first, last = min(first, from), max(last, to); byAccount {
			accounts[o.account] = true
		}
	}
	sums := map[string]sum{}
	_, err := store.AllOf(ctx, q, store.Keys("paid", slices.Collect(maps.Keys(accounts))), func(row store.Row) (account string, err error) {
		var s sum
		err = row.Scan(&account, &s.unapproved, &s.total)
		sums[account] = s
		return account, err
	}, `SELECT account, SUM(unapproved), SUM(total) FROM `+
		store.Matching(q, "spent", "org = $1 AND currency = $2 AND account = paid AND slot BETWEEN $3 AND $4")+` GROUP BY account`,
		all[0].org, all[0].amount.Currency, int64(first), int64(last))
	return sums, err
}

// repeated says which payments look like another within a week.
func repeated(ctx context.Context, q store.Querier, all []outgoing) (map[process.Reference]bool, error) {
	return store.Among[process.Reference](ctx, q, store.Given(all, "payment, alike, earliest, latest", func(o outgoing) []any {
		first, last := o.window(week)
		return []any{o.reference, o.likeness, first, last}
	}), `SELECT payment FROM given
		WHERE (SELECT 1 FROM counted WHERE likeness = alike AND reference <> payment AND slot BETWEEN earliest AND latest LIMIT 1) IS NOT NULL`)
}

// Count counts payments that have been weighed and claimed in this transaction.
func Count(tx store.Tx, policy *pb.Policy, statuses []*pb.Status) {
	all, changes := outgoingOf(statuses), changes{}
	for _, o := range all {
		changes.add(o, policy.GetApprovals() == 0, +1)
	}
	tx.Queue(store.Given(all, "likeness, reference, slot", func(o outgoing) []any { return []any{o.likeness, o.reference, o.slot} }).Do(tx,
		`INSERT INTO counted (likeness, reference, slot, unapproved) SELECT likeness, reference, slot, $1 FROM given`, policy.GetApprovals() == 0))
	changes.store(tx)
}

// uncount takes out the payments whose money has gone back to their account.
func uncount(ctx context.Context, tx store.Tx, ended []*pb.Status) error {
	released := outgoingOf(slices.DeleteFunc(slices.Clone(ended), func(s *pb.Status) bool {
		return s.GetState() != pb.State_STATE_CANCELLED && s.GetState() != pb.State_STATE_REJECTED || s.GetReason() == pb.Reason_REASON_BLOCKED
	}))
	byReference, changes := map[process.Reference]outgoing{}, changes{}
	for _, o := range released {
		byReference[o.reference] = o
	}
	_, err := store.AllOf(ctx, tx, store.Given(released, "alike, payment", func(o outgoing) []any { return []any{o.likeness, o.reference} }),
		func(row store.Row) (o outgoing, err error) {
			var reference process.Reference
			var at slot
			var unapproved bool
			err = row.Scan(&reference, &at, &unapproved)
			o = byReference[reference]
			o.slot = at
			changes.add(o, unapproved, -1)
			return o, err
		}, `DELETE FROM counted WHERE (likeness, reference) IN (SELECT alike, payment FROM given) RETURNING reference, slot, unapproved`)
	changes.store(tx)
	return err
}

type place struct {
	org      process.Org
	currency money.Currency
	account  string
	slot     slot
}

// changes are to the table spent.
type changes map[place]sum

func (c changes) add(o outgoing, unapproved bool, sign int64) {
	// Absurd amounts count until they are refused for lack of funds, and must not overflow a sum meanwhile.
	const most = 1e15
	minor := sign * min(o.amount.Minor, most)
	whole, payee := place{o.org, o.amount.Currency, wholeOrg, o.slot}, place{o.org, o.amount.Currency, o.account, o.slot}
	c[whole] = sum{c[whole].unapproved, c[whole].total + minor}
	if unapproved {
		c[whole], c[payee] = sum{c[whole].unapproved + minor, c[whole].total}, sum{unapproved: c[payee].unapproved + minor}
	}
}

// store takes the rows' locks in one order.
func (c changes) store(tx store.Tx) {
	places := slices.SortedFunc(maps.Keys(c), func(a, b place) int { return cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.slot, b.slot)) })
	tx.Queue(store.Given(places, "org, currency, account, slot, unapproved, total", func(p place) []any {
		return []any{p.org, p.currency, p.account, p.slot, c[p].unapproved, c[p].total}
	}).Do(tx, `INSERT INTO spent (org, currency, account, slot, unapproved, total) SELECT * FROM given WHERE TRUE
		ON CONFLICT (org, currency, account, slot) DO UPDATE SET unapproved = spent.unapproved + excluded.unapproved, total = spent.total + excluded.total`))
}
