package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// Banks is what the config says of the platform's bank accounts.
type Banks struct {
	// Debtors has the account of each partner whose config names one.
	Debtors map[process.Partner]Account
	// Carriers are the partners that carry payments.
	Carriers scheme.Banks
}

// At lists the partners that the config has at an account. One account may take files in two formats.
func (b Banks) At(a Account) []process.Partner {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.Debtors)), func(p process.Partner) bool { return b.Debtors[p] != a })
}

// names reports whether the config has an account, in just that spelling.
func (b Banks) names(a Account) bool {
	for _, debtor := range b.Debtors {
		if a == debtor {
			return true
		}
	}
	return false
}

// unnamed counts the accounts in a currency that the config does not name: one for each partner with an API.
func (b Banks) unnamed(currency money.Currency) (count int) {
	carriers := b.Carriers.Carrying(currency)
	if len(carriers) == 0 {
		return 1
	}
	for i, c := range carriers {
		if b.Debtors[c.Name] == "" && (i == 0 || slices.Contains(c.Currencies, currency)) {
			count++
		}
	}
	return count
}

// debtor finds the configured account that a spelling stands for.
func (b Banks) debtor(a Account) (Account, bool) {
	for _, debtor := range slices.Sorted(maps.Values(b.Debtors)) {
		if a.is(debtor) {
			return debtor, true
		}
	}
	return "", false
}

// Vouched is what an operator says of the accounts in a file.
type Vouched struct{ Ours, NotOurs []string }

func among(written []string, a Account) bool {
	return slices.ContainsFunc(written, func(w string) bool { return a.is(AccountOf(w)) })
}

type ownAccount struct {
	account  Account
	currency money.Currency
}

func scanOwnAccount(row store.Row) (a ownAccount, err error) {
	err = row.Scan(&a.account, &a.currency)
	return a, err
}

// owners tells our accounts from others, as they were known when a reconciliation began.
type owners struct {
	Run
	said  Vouched
	known []ownAccount
}

func (r Run) owners(ctx context.Context, said Vouched) (owners, error) {
	known, err := store.All(ctx, r.DB, scanOwnAccount, `SELECT account, currency FROM own_accounts WHERE run <> $1 ORDER BY account`, r.Reference)
	o := owners{Run: r, said: said}
	for i := 0; err == nil && i < len(known); i++ {
		if among(said.NotOurs, known[i].account) {
			err = cmp.Or(r.DB.Exec(ctx, `DELETE FROM account_books WHERE account = $1`, known[i].account),
				r.DB.Exec(ctx, `DELETE FROM own_accounts WHERE account = $1`, known[i].account))
		} else {
			o.known = append(o.known, known[i])
		}
	}
	return o, err
}

// identify gives an account the one spelling under which it is known, and tells whether it is ours.
func (o owners) identify(ctx context.Context, a Account, currency money.Currency) (_ Account, ours bool, err error) {
	if a == "" {
		return a, true, nil
	}
	if debtor, ok := o.Banks.debtor(a); ok {
		return debtor, true, nil
	}
	at := slices.IndexFunc(o.known, func(k ownAccount) bool { return a.is(k.account) })
	if at >= 0 {
		a = o.known[at].account
	}
	switch {
	case among(o.said.Ours, a):
		return a, true, o.DB.Exec(ctx, `INSERT INTO own_accounts (account, currency, vouched, run) VALUES ($1, $2, TRUE, $3)
			ON CONFLICT (account, currency) DO UPDATE SET vouched = TRUE`, a, currency, o.Reference)
	case at >= 0:
		return a, true, nil
	case among(o.said.NotOurs, a), len(o.said.Ours) > 0:
		return a, false, nil
	}
	// A partner's API does not say which account it uses. Until each is known, the operator's choice of file stands.
	known := slices.DeleteFunc(slices.Clone(o.known), func(k ownAccount) bool { return k.currency != currency })
	return a, len(known) < o.Banks.unnamed(currency), nil
}

func notOurs(a Account) string {
	return "the account " + string(a) + " is not known as ours, so nothing of it counts; if it is ours, reconcile again and name it with --ours"
}

// learnAccounts remembers the accounts whose lines have matched by reference, and in which books.
func (r Run) learnAccounts(ctx context.Context) error {
	type showing struct {
		claim
		currency money.Currency
		proofs   int64
	}
	all, err := store.All(ctx, r.DB, func(row store.Row) (s showing, err error) {
		err = row.Scan(&s.account, &s.book, &s.currency, &s.proofs)
		return s, err
	}, `SELECT account, book, currency, COUNT(*) FILTER (WHERE result = 1 AND reference <> '') FROM report_lines
		WHERE run = $1 AND result <> 8 AND currency <> '' GROUP BY account, book, currency`, r.Reference)
	if err != nil {
		return err
	}
	return r.inTurn(ctx, func(ctx context.Context, tx store.Tx) (err error) {
		for i := 0; err == nil && i < len(all); i++ {
			s := all[i]
			if r.shelf.shown = append(r.shelf.shown, s.claim); r.Banks.names(s.account) {
				err = r.openBooks(ctx, tx, s.account, s.currency)
			} else if s.account != "" && s.proofs > 0 {
				err = r.learn(ctx, tx, s.claim, s.currency)
			}
		}
		return cmp.Or(err, r.shelf.read(ctx, tx))
	})
}

func (r Run) learn(ctx context.Context, tx store.Tx, c claim, currency money.Currency) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO own_accounts (account, currency, vouched, run) VALUES ($1, $2, FALSE, $3) ON CONFLICT DO NOTHING`,
		c.account, currency, r.Reference)
	if err == nil && c.book != "" {
		_, err = tx.ExecContext(ctx, `INSERT INTO account_books (account, book) VALUES ($1, $2) ON CONFLICT DO NOTHING`, c.account, c.book)
	}
	return err
}
