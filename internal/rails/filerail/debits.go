package filerail

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// debitEntry is an entry with debits in it. Only the database can tell which payments they are.
type debitEntry struct {
	of   statement.Statement
	line statement.Line
}

var sluiceReference = regexp.MustCompile("^" + process.ReferencePattern + "$")

// debits gives a notice for each payment that an entry settles, and for what is wrong with it.
func (in *Inbox) debits(ctx context.Context, sums *Sums, e debitEntry) (all []notice, err error) {
	parts, addUp, err := sums.Transfers(ctx, e.of, e.line)
	if err != nil {
		return nil, err
	}
	// Parts in another currency than their entry's cannot be held against it.
	converted := slices.ContainsFunc(parts, func(p statement.Part) bool { return p.Amount.Minor != 0 && p.Amount.Currency != e.line.Amount.Currency })
	for i, part := range parts {
		if !isDebit(part, e.line) || part.Fee {
			continue
		}
		n := notice{place: placeOf(e.line, i), reference: referenceIn(part.Reference), amount: money.Amount{Minor: -part.Amount.Minor, Currency: part.Amount.Currency}}
		sent, err := sums.wasSent(ctx, n.reference)
		switch {
		case err != nil:
			return nil, err
		case part.Reversal:
			n.doubt = "takes back an earlier credit, which only a correction can undo"
		case !sent:
			if n.doubt, err = in.leaveOpen(ctx, e.line, part); err != nil {
				return nil, err
			}
			if isStatement(e.of) {
				continue // Its reconciliation has the break.
			}
		case !addUp && !converted:
			n.doubt = "is a debit in a batch whose parts do not add up to " + e.line.Amount.String()
		case n.amount.Minor == 0:
			n.doubt = "gives no amount"
		default:
			n.kind = callback.TransferSettled
		}
		all = append(all, n)
	}
	return all, nil
}

// leaveOpen says why a debit settles nothing, or nothing for one that is not Sluice's.
func (in *Inbox) leaveOpen(ctx context.Context, line statement.Line, part statement.Part) (doubt string, err error) {
	for _, id := range idsIn(line, part) {
		members, err := Members(ctx, in.DB, in.Partner, id)
		if err != nil {
			return "", err
		}
		if len(members) > 1 && part.Amount.Minor < 0 {
			return fmt.Sprintf("is not the sum of the payments of %s that the bank has not rejected; it settles them if a later rejection makes it so", id),
				in.DB.Exec(ctx, `INSERT INTO open_sums (partner, batch, currency, minor) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
					in.Partner, id, part.Amount.Currency, part.Amount.Minor)
		}
	}
	if sluiceReference.MatchString(string(referenceIn(part.Reference))) {
		return string(in.notSent()), nil
	}
	return "", nil
}

// closeSums settles the payments of the open sums that now agree. A bank's rejection may come after its debit.
func (in *Inbox) closeSums(ctx context.Context, done *outcome) error {
	type sum struct {
		batch string
		debit money.Amount
	}
	open, err := store.All(ctx, in.DB, func(row store.Row) (s sum, err error) {
		err = row.Scan(&s.batch, &s.debit.Currency, &s.debit.Minor)
		return s, err
	}, `SELECT batch, currency, minor FROM open_sums WHERE partner = $1`, in.Partner)
	if err != nil || len(open) == 0 {
		return err
	}
	for _, s := range open {
		c, err := NewSums(in.DB, in.Partner).byID(ctx, s.batch)
		if err != nil {
			return err
		}
		if !c.makes(s.debit) {
			continue
		}
		for _, p := range c {
			if err := in.give(ctx, notice{place: "the earlier debit of " + s.batch, kind: callback.TransferSettled, reference: p.reference}, done); err != nil {
				return err
			}
		}
	}
	if err := done.flush(ctx); err != nil {
		return err
	}
	// A sum is forgotten once all the payments of its file have ended. The file's id is the first 28 characters of a block's.
	return in.DB.Exec(ctx, `DELETE FROM open_sums WHERE partner = $1 AND NOT EXISTS (SELECT 1 FROM file_drafts d
		WHERE d.file = substr(open_sums.batch, 1, 28) AND d.file > '' AND NOT `+store.Ended("d.reference")+`)`, in.Partner)
}
