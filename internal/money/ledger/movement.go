package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ErrInvalid marks a movement that can never be made, however often it is tried.
var ErrInvalid = errors.New("the ledger refuses the movement")

// Result is how a movement really went, the first time that its key was used.
type Result string

// The results. They are stored, so their spelling is fixed.
const (
	Done              Result = "done"
	Reserved          Result = "reserved"
	InsufficientFunds Result = "insufficient funds"
	Posted            Result = "posted"
	Released          Result = "released"
	Credited          Result = "credited"
	SetAside          Result = "set aside"
	Blocked           Result = "blocked money goes only to the rail, or back to the account that it came from"
	OtherCorrection   Result = "the case has already made another correction"
	Suspended         Result = "suspended"
	Frozen            Result = "the account is frozen"
	NoSuchAccount     Result = "no such account"
	OtherCurrency     Result = "the account holds another currency"
	Taken             Result = "the account exists"
	MoreThanIsLeft    Result = "more than is left to return"
	AllReturned       Result = "all has been returned"
)

// Receipt answers a request to move money.
type Receipt struct {
	Result  Result
	At      time.Time
	Entries []Entry
}

type leg struct {
	account Key
	// partner is set for a leg in that partner's RailBook.
	partner         process.Partner
	currency        money.Currency
	available, held int64
}

func transfer(from, to Key, amount money.Amount) []leg {
	return []leg{
		{account: from, currency: amount.Currency, available: -amount.Minor},
		{account: to, currency: amount.Currency, available: amount.Minor},
	}
}

func positive(amount money.Amount) error {
	if amount.Minor <= 0 {
		return fmt.Errorf("%w: %s is not greater than zero", ErrInvalid, amount)
	}
	return nil
}

type movement struct {
	key       string
	request   string
	reference process.Reference
	knownAs   string
	kind      pb.EntryKind
	result    Result
	legs      []leg
}

// move makes a movement, unless its key is taken: then it returns what happened under that key.
func move(ctx context.Context, tx store.Tx, m movement) (Receipt, error) {
	legs, err := net(m.legs)
	if err != nil {
		return Receipt{}, err
	}
	now := time.Now().UTC().Truncate(time.Microsecond)
	first, err := tx.Changed(ctx, `INSERT INTO movements (key, request, result, made_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		m.key, m.request, m.result, now.UnixMicro())
	if err != nil {
		return Receipt{}, err
	}
	if !first {
		return replay(ctx, tx, m)
	}
	receipt := Receipt{Result: m.result, At: now}
	for _, l := range legs {
		entry := Entry{
			Account: l.account, Movement: m.key, Kind: m.kind, Reference: m.reference, Currency: l.currency, At: now,
			AvailableChange: l.available, HeldChange: l.held,
		}
		if err := apply(ctx, tx, &entry, l.partner, m.knownAs); err != nil {
			return Receipt{}, err
		}
		receipt.Entries = append(receipt.Entries, entry)
	}
	return receipt, nil
}

// attempt makes a movement that may be refused now, and made at a later try. Each try's refusal is
// stored under a key of its own, so that a straggling copy of that try cannot succeed. decide
// completes the movement, or returns the refusal.
func attempt(ctx context.Context, tx store.Tx, m movement, try string, decide func(*movement) (Result, error)) (Receipt, error) {
	refusal := movement{key: m.key + "/refused/" + try, request: m.request}
	var err error
	if refusal.result, err = decide(&m); err != nil {
		return Receipt{}, err
	}
	for _, earlier := range []movement{m, refusal} {
		if receipt, err := replay(ctx, tx, earlier); !errors.Is(err, store.ErrNotFound) {
			return receipt, err
		}
	}
	if refusal.result != "" {
		return move(ctx, tx, refusal)
	}
	return move(ctx, tx, m)
}

// net gives each account one leg, in the one order in which every movement locks accounts.
func net(legs []leg) ([]leg, error) {
	var netted []leg
	sums := map[money.Currency]int64{}
	for _, l := range slices.SortedFunc(slices.Values(legs), func(a, b leg) int { return lockOrder(a.account, b.account) }) {
		sums[l.currency] += l.available + l.held
		if last := len(netted) - 1; last >= 0 && netted[last].account == l.account && netted[last].currency == l.currency {
			netted[last].available += l.available
			netted[last].held += l.held
		} else {
			netted = append(netted, l)
		}
	}
	for currency, sum := range sums {
		if sum != 0 {
			return nil, fmt.Errorf("%w: its %s legs do not add up to zero", ErrInvalid, currency)
		}
	}
	return slices.DeleteFunc(netted, func(l leg) bool { return l.available == 0 && l.held == 0 }), nil
}

// lockOrder puts the platform's accounts last. Everyone needs them, so they are held the shortest.
func lockOrder(a, b Key) int {
	rank := func(k Key) int {
		if k.Org == process.Platform {
			return 1
		}
		return 0
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Org, b.Org), cmp.Compare(a.ID, b.ID))
}

// apply changes an account's balances by the entry, and completes and stores the entry.
// With a partner, the account is that one's RailBook, which the same statement looks up.
func apply(ctx context.Context, tx store.Tx, e *Entry, partner process.Partner, knownAs string) error {
	id, name := `$4`, string(e.Account.ID)
	if partner != "" {
		id, name = `(SELECT book FROM rail_books WHERE partner = $4 AND currency = $5)`, string(partner)
	}
	update := func() error {
		_, err := store.One(ctx, tx, func(row store.Row) (*Entry, error) {
			return e, row.Scan(&e.Account.ID, &e.Available, &e.Held, &e.Number)
		}, `
			UPDATE accounts SET available = available + $1, held = held + $2, entries = entries + 1
			WHERE org = $3 AND id = `+id+` AND currency = $5 RETURNING id, available, held, entries`,
			e.AvailableChange, e.HeldChange, e.Account.Org, name, e.Currency)
		return err
	}
	err := update()
	if errors.Is(err, store.ErrNotFound) && e.Account.Org == process.Platform {
		if err = openBook(ctx, tx, e, partner); err == nil {
			err = update()
		}
	}
	if err == nil {
		err = e.insert(ctx, tx, knownAs)
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return fmt.Errorf("%w: there is no %s account %s", ErrInvalid, e.Currency, e.Account)
	case store.Refused(err):
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return err
}

// openBook makes the platform's account for an entry that is its first.
func openBook(ctx context.Context, tx store.Tx, e *Entry, partner process.Partner) (err error) {
	if partner != "" {
		if e.Account.ID, err = RailBookOf(ctx, tx, partner, e.Currency); err != nil {
			return err
		}
	}
	_, err = create(ctx, tx, e.Account, e.Currency)
	return err
}

// replay returns the receipt of the movement that took m's key, or store.ErrNotFound.
func replay(ctx context.Context, q store.Querier, m movement) (Receipt, error) {
	var request string
	receipt, err := store.One(ctx, q, func(row store.Row) (r Receipt, err error) {
		var micros int64
		err = row.Scan(&request, &r.Result, &micros)
		r.At = time.UnixMicro(micros).UTC()
		return r, err
	}, `SELECT request, result, made_at FROM movements WHERE key = $1`, m.key)
	if err != nil {
		return Receipt{}, err
	}
	if request != m.request {
		return Receipt{}, fmt.Errorf("%w: its key %s was used for something else", ErrInvalid, m.key)
	}
	receipt.Entries, err = store.All(ctx, q, scanEntry, `SELECT `+entryColumns+` FROM entries WHERE movement = $1`, m.key)
	slices.SortFunc(receipt.Entries, func(a, b Entry) int { return lockOrder(a.Account, b.Account) })
	return receipt, err
}
