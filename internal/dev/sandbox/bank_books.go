package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

const bankSchema = `
CREATE TABLE IF NOT EXISTS bank_seen (partner TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (partner, id));
CREATE TABLE IF NOT EXISTS bank_transfers (
    partner TEXT NOT NULL, reference TEXT NOT NULL, transfer BLOB NOT NULL, comes_back INTEGER NOT NULL, unreturned INTEGER NOT NULL,
    returns INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS bank_transfers_coming_back ON bank_transfers (partner) WHERE comes_back;
CREATE TABLE IF NOT EXISTS bank_entries (
    number INTEGER PRIMARY KEY, account TEXT NOT NULL, day TEXT NOT NULL, minor INTEGER NOT NULL, entry BLOB NOT NULL, stated INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS bank_entries_by_account ON bank_entries (account, stated);
CREATE TABLE IF NOT EXISTS bank_credits (id TEXT PRIMARY KEY, money TEXT NOT NULL, receipt BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS bank_mail (number INTEGER PRIMARY KEY AUTOINCREMENT, partner TEXT NOT NULL, name TEXT NOT NULL, body BLOB NOT NULL);`

const (
	// bankDay is how long after a booking its statement comes.
	bankDay = time.Second
	// firstBalance is what the demo org has in each currency.
	firstBalance = 1_000_000_00
)

// desk is one transaction in a bank's books. The files that tell of it are owed in the same one.
type desk struct {
	Bank
	tx  store.Tx
	now time.Time
}

// order is a transfer that a bank was asked to make.
type order struct {
	rail.Transfer
	// Records are an ACH entry's batch header and detail, which its return repeats.
	Records [2]string
}

// take carries out a file. The very same one is that which a crash left in the outbox.
func (d desk) take(ctx context.Context, content []byte) error {
	if fresh, err := d.firstSees(ctx, fmt.Sprintf("%x", sha256.Sum256(content))); err != nil || !fresh {
		return err
	}
	if d.Files.Format == config.NACHA {
		return d.takeACH(ctx, content)
	}
	return d.takePain001(ctx, content)
}

// firstSees notes an id, and reports whether it is new to the bank.
func (d desk) firstSees(ctx context.Context, id string) (bool, error) {
	fresh, err := d.firstSeesAll(ctx, []string{id})
	return fresh[0], err
}

// firstSeesAll is firstSees for each of many, in their order.
func (d desk) firstSeesAll(ctx context.Context, ids []string) ([]bool, error) {
	unseen, err := store.Among[string](ctx, d.tx, store.Keys("id", ids),
		`INSERT INTO bank_seen SELECT $1, id FROM given WHERE TRUE ON CONFLICT DO NOTHING RETURNING id`, d.Name)
	fresh := make([]bool, len(ids))
	for i, id := range ids {
		fresh[i], unseen[id] = unseen[id], false
	}
	return fresh, err
}

// pay notes that orders are paid, and returns their parts of a debit.
func (d desk) pay(ctx context.Context, orders []order) (parts []callback.Data, err error) {
	paid := store.Given(orders, "reference, transfer, comes_back, minor", func(o order) []any {
		answer, _ := fate(o.Transfer)
		o.Amount = answer.Amount
		parts = append(parts, callback.Data{Reference: o.Reference, Amount: money.Amount{Minor: -o.Amount.Minor, Currency: o.Amount.Currency}})
		return []any{o.Reference, string(asJSON(o)), answer.State != rail.Settled, o.Amount.Minor}
	})
	return parts, paid.Exec(ctx, d.tx, `INSERT INTO bank_transfers SELECT $1, reference, CAST(transfer AS BLOB), comes_back, minor, 0 FROM given`, d.Name)
}

// book puts an entry on the account. A bank that speaks ISO 20022 tells of it at once.
func (d desk) book(ctx context.Context, e entry) (number string, err error) {
	next, err := store.One(ctx, d.tx, store.Value[int64], `SELECT COALESCE(MAX(number), 0) + 1 FROM bank_entries`)
	if err != nil {
		return "", err
	}
	// The sandbox does not wait for an entry's day: the account's calendar jumps ahead, and never back.
	lastDay, err := store.One(ctx, d.tx, store.Value[string], `SELECT day FROM bank_entries WHERE account = $1 ORDER BY number DESC LIMIT 1`, d.Files.Debtor.Account())
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	e.Number, e.At, e.Day = fmt.Sprintf("SBX%09d", next), d.now, max(e.Day, lastDay, d.now.Format(time.DateOnly))
	_, err = d.tx.ExecContext(ctx, `INSERT INTO bank_entries VALUES ($1, $2, $3, $4, $5, FALSE)`, next, d.Files.Debtor.Account(), e.Day, e.Total().Minor, asJSON(e))
	if err != nil || d.Files.Format == config.NACHA {
		return e.Number, err
	}
	file, err := iso20022("camt.054", d.report("N"+e.Number, 0, e))
	return e.Number, errors.Join(err, d.mail(ctx, "camt.054.xml", file))
}

func (d desk) report(id string, opening int64, entries ...entry) report {
	return report{ID: id, Created: d.now, Account: d.Files.Debtor, Opening: money.Amount{Minor: opening, Currency: d.Currency}, Entries: entries}
}

func (d desk) mail(ctx context.Context, name string, file []byte) error {
	_, err := d.tx.ExecContext(ctx, `INSERT INTO bank_mail (partner, name, body) VALUES ($1, $2, $3)`, d.Name, name, file)
	return err
}

// closeDay issues a statement of what has been booked since the last, if that is a bankDay old.
func (d desk) closeDay(ctx context.Context) error {
	account := d.Files.Debtor.Account()
	// An entry may have thousands of parts, so it is not read before its time.
	booked, err := store.One(ctx, d.tx, store.Value[string],
		`SELECT CAST(entry AS TEXT) ->> 'At' FROM bank_entries WHERE account = $1 AND stated = FALSE ORDER BY number LIMIT 1`, account)
	if errors.Is(err, store.ErrNotFound) {
		// What comes back does so on a later day than it left.
		return d.sendBackDue(ctx)
	} else if err != nil || !d.KeepsAccount {
		return err
	}
	if at, err := time.Parse(time.RFC3339, booked); err != nil || d.now.Sub(at) < bankDay {
		return err
	}
	entries, err := store.All(ctx, d.tx, fromJSON[entry], `SELECT entry FROM bank_entries WHERE account = $1 AND stated = FALSE ORDER BY number`, account)
	if err != nil {
		return err
	}
	before, err := store.One(ctx, d.tx, store.Value[int64], `SELECT COALESCE(SUM(minor), 0) FROM bank_entries WHERE account = $1 AND stated = TRUE`, account)
	if err != nil {
		return err
	}
	day := entries[0].Day
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.Day != day })
	if _, err := d.tx.ExecContext(ctx, `UPDATE bank_entries SET stated = TRUE WHERE account = $1 AND stated = FALSE AND day = $2`, account, day); err != nil {
		return err
	}
	for i := range entries {
		entries[i].SumOnly = entries[i].Batch != ""
	}
	statement := d.report("S"+entries[0].Number, firstBalance+before, entries...)
	if d.Files.Format == config.NACHA {
		return d.mail(ctx, "statement.bai2", bai2(statement))
	}
	file, err := iso20022("camt.053", []report{statement})
	return errors.Join(err, d.mail(ctx, "camt.053.xml", file))
}

// asJSON is for the sandbox's own types, which always have that form.
func asJSON[T order | entry | Receipt](value T) []byte {
	text, _ := json.Marshal(value)
	return text
}

func fromJSON[T order | entry | Receipt](row store.Row) (value T, err error) {
	text, err := store.Value[[]byte](row)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
