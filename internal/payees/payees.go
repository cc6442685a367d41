// Package payees knows whom each org has paid, and at which bank accounts.
package payees

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

func init() { store.OnEnd(learn) }

// CatchUp learns from the payments that ended before there was a table of payees. It returns when that is done, or ctx ends.
func CatchUp(ctx context.Context, db *store.DB, log *slog.Logger) {
	store.Backfill{Name: "payees", Fill: learn}.Run(ctx, db, log)
}

type payee struct {
	org           process.Org
	name, account string
}

// payeeOf reports false for one who has no name or no bank account, as in a move between an org's own accounts.
func payeeOf(org process.Org, b *pb.Beneficiary) (payee, bool) {
	p := payee{org, folded(b.GetName()), payments.AccountPaid(b)}
	return p, p.name != "" && p.account != ""
}

// learn counts a payment that was returned too: it ended paid first.
func learn(_ context.Context, tx store.Tx, records []*pb.Status) error {
	var paid []payee
	for _, s := range records {
		if s.GetState() != pb.State_STATE_COMPLETED && s.GetState() != pb.State_STATE_RETURNED {
			continue
		}
		if p, ok := payeeOf(process.Org(s.GetOrg()), s.GetPayment().GetBeneficiary()); ok {
			paid = append(paid, p)
		}
	}
	// An insert waits for another transaction's of the same row. Two that go in one order cannot wait for each other.
	slices.SortFunc(paid, func(a, b payee) int {
		return cmp.Or(cmp.Compare(a.org, b.org), cmp.Compare(a.name, b.name), cmp.Compare(a.account, b.account))
	})
	tx.Queue(store.Given(paid, "org, name, account", func(p payee) []any { return []any{p.org, p.name, p.account} }).Do(tx,
		`INSERT INTO payees (org, name, account) SELECT org, name, account FROM given WHERE TRUE ON CONFLICT DO NOTHING`))
	return nil
}

// NewDetails is true for each beneficiary whose name the org has paid before, and never at that account.
func NewDetails(ctx context.Context, q store.Querier, org process.Org, beneficiaries []*pb.Beneficiary) ([]bool, error) {
	var asked [][]any
	for i, b := range beneficiaries {
		if p, ok := payeeOf(org, b); ok {
			asked = append(asked, []any{i, p.name, p.account})
		}
	}
	// PostgreSQL may answer an EXISTS by reading all of the org's payees. These it looks up one by one.
	places, err := store.AllOf(ctx, q, store.Given(asked, "place, name, account", func(row []any) []any { return row }), store.Value[int],
		`SELECT place FROM given g WHERE (SELECT 1 FROM payees p WHERE org = $1 AND p.name = g.name AND p.account = g.account) IS NULL
			AND (SELECT MIN(p.account) FROM payees p WHERE org = $1 AND p.name = g.name) IS NOT NULL`, org)
	if err != nil {
		return nil, err
	}
	changed := make([]bool, len(beneficiaries))
	for _, i := range places {
		changed[i] = true
	}
	return changed, nil
}
