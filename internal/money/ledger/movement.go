package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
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
	Result Result
	At     time.Time
	// Entries has those in a rail's book without their numbers and balances.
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
	return only(moveAll(ctx, tx, []movement{m}))
}

func only[T any](all []T, err error) (one T, _ error) {
	if err != nil {
		return one, err
	}
	return all[0], nil
}

// moveAll is move for many. It changes each account once.
func moveAll(ctx context.Context, tx store.Tx, movements []movement) ([]Receipt, error) {
	now := time.Now().UTC().Truncate(time.Microsecond)
	fresh, err := store.Among[string](ctx, tx, store.Given(movements, "key, request, result", func(m movement) []any { return []any{m.key, m.request, m.result} }),
		`INSERT INTO movements (key, request, result, made_at) SELECT key, request, result, $1 FROM given WHERE TRUE ON CONFLICT DO NOTHING RETURNING key`, now.UnixMicro())
	if err != nil {
		return nil, err
	}
	earlier, err := replayAll(ctx, tx, slices.DeleteFunc(slices.Clone(movements), func(m movement) bool { return fresh[m.key] }))
	if err != nil {
		return nil, err
	}
	receipts, postings := make([]Receipt, len(movements)), []posting{}
	for i, m := range movements {
		legs, err := net(m.legs)
		if err != nil {
			return nil, err
		}
		if receipts[i] = earlier[m.key]; !fresh[m.key] {
			continue
		}
		receipts[i] = Receipt{Result: m.result, At: now, Entries: slices.Grow([]Entry(nil), len(legs))[:len(legs)]}
		for j, l := range legs {
			receipts[i].Entries[j] = Entry{
				Account: l.account, Movement: m.key, Kind: m.kind, Reference: m.reference, Currency: l.currency, At: now,
				AvailableChange: l.available, HeldChange: l.held,
			}
			postings = append(postings, posting{&receipts[i].Entries[j], l.partner, m.knownAs})
		}
	}
	return receipts, post(ctx, tx, postings)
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

// lockOrder puts the platform's accounts last, and the rails' books last of those. Everyone needs them, so they are held the shortest.
func lockOrder(a, b Key) int {
	rank := func(k Key) int {
		switch {
		case k.Org != process.Platform:
			return 0
		case !strings.HasPrefix(string(k.ID), string(rail)+"-"):
			return 1
		default:
			return 2
		}
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Org, b.Org), cmp.Compare(a.ID, b.ID))
}

// replay returns the receipt of the movement that took m's key, or store.ErrNotFound.
func replay(ctx context.Context, q store.Querier, m movement) (Receipt, error) {
	receipts, err := replayAll(ctx, q, []movement{m})
	if err == nil && len(receipts) == 0 {
		err = store.ErrNotFound
	}
	return receipts[m.key], err
}

// replayAll is replay for many, by key. It leaves out those whose keys are free.
func replayAll(ctx context.Context, q store.Querier, movements []movement) (map[string]Receipt, error) {
	receipts, err := resultsOf(ctx, q, movements)
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(ctx, q, slices.Collect(maps.Keys(receipts)))
	slices.SortFunc(entries, func(a, b Entry) int { return lockOrder(a.Account, b.Account) })
	for _, e := range entries {
		receipt := receipts[e.Movement]
		receipt.Entries = append(receipt.Entries, e.asInReceipt())
		receipts[e.Movement] = receipt
	}
	return receipts, err
}

// resultsOf is replayAll without the entries.
func resultsOf(ctx context.Context, q store.Querier, movements []movement) (map[string]Receipt, error) {
	receipts := map[string]Receipt{}
	_, err := store.AllOf(ctx, q, store.Given(movements, "wanted, asked", func(m movement) []any { return []any{m.key, m.request} }), func(row store.Row) (r Receipt, err error) {
		var key string
		var same bool
		var micros int64
		if err = row.Scan(&key, &same, &r.Result, &micros); err == nil && !same {
			err = fmt.Errorf("%w: its key %s was used for something else", ErrInvalid, key)
		}
		r.At = time.UnixMicro(micros).UTC()
		receipts[key] = r
		return r, err
	}, `SELECT key, request = asked, result, made_at FROM given CROSS JOIN movements WHERE key = wanted`)
	return receipts, err
}
