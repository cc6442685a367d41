package reconcile

import (
	"context"
	"slices"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Banks is what the config says of the platform's bank accounts.
type Banks struct {
	// Debtors has the account of each partner whose config names one.
	Debtors map[process.Partner]Account
	// Rails has the partner that carries each currency.
	Rails map[money.Currency]process.Partner
}

// debtor finds the configured account that a spelling stands for.
func (b Banks) debtor(a Account) (Account, bool) {
	for _, debtor := range b.Debtors {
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
			err = r.DB.Exec(ctx, `DELETE FROM own_accounts WHERE account = $1`, known[i].account)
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
	// A partner's API does not say which account it uses. Until one is known, the operator's choice of file stands.
	return a, o.Banks.Debtors[o.Banks.Rails[currency]] == "" &&
		!slices.ContainsFunc(o.known, func(k ownAccount) bool { return k.currency == currency }), nil
}

func notOurs(a Account) string {
	return "the account " + string(a) + " is not known as ours, so nothing of it counts; if it is ours, reconcile again with --ours " + string(a)
}

// learnAccounts remembers the accounts whose lines have matched by reference.
func (r Run) learnAccounts(ctx context.Context) error {
	shown, err := store.All(ctx, r.DB, scanOwnAccount, `SELECT DISTINCT account, currency FROM report_lines
		WHERE run = $1 AND result = 1 AND account <> '' AND reference <> ''`, r.Reference)
	for i := 0; err == nil && i < len(shown); i++ {
		if _, configured := r.Banks.debtor(shown[i].account); !configured {
			err = r.DB.Exec(ctx, `INSERT INTO own_accounts (account, currency, vouched, run) VALUES ($1, $2, FALSE, $3) ON CONFLICT DO NOTHING`,
				shown[i].account, shown[i].currency, r.Reference)
		}
	}
	return err
}

// cannotSpeak says why a line of an account is not a partner's word, or nothing.
func (r Run) cannotSpeak(ctx context.Context, tx store.Tx, a Account, partner process.Partner) (why string, err error) {
	debtor := r.Banks.Debtors[partner]
	_, configured := r.Banks.debtor(a)
	switch {
	case a == debtor, debtor == "" && !configured:
		return "", nil
	case a == "":
		return "the file names no account, so it settles nothing; if it is that of " + string(debtor) + ", reconcile again with --account", nil
	}
	vouched, err := store.One(ctx, tx, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM own_accounts WHERE account = $1 AND vouched)`, a)
	if err != nil || vouched {
		return "", err
	}
	return "the payment was sent to " + string(partner) + ", and this is not the account that pays there", nil
}
