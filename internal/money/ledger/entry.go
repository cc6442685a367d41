package ledger

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Entry is one account's side of a movement. Its amounts are minor units of Currency.
type Entry struct {
	Account   Key
	Number    int64
	Movement  string
	Kind      pb.EntryKind
	Reference process.Reference
	Currency  money.Currency
	At        time.Time

	AvailableChange, HeldChange int64
	// Available and Held are the balances after the entry.
	Available, Held int64
}

// Protos is the entries' form on the wire.
func Protos(entries []Entry) []*pb.Entry {
	protos := make([]*pb.Entry, len(entries))
	for i, e := range entries {
		protos[i] = e.Proto()
	}
	return protos
}

// Proto is the entry's form on the wire.
func (e Entry) Proto() *pb.Entry {
	amount := func(minor int64) *pb.Money { return money.Amount{Minor: minor, Currency: e.Currency}.Proto() }
	shown := &pb.Entry{
		Org: string(e.Account.Org), Account: string(e.Account.ID), Number: e.Number, Movement: e.Movement,
		Kind: e.Kind, Reference: string(e.Reference), Time: timestamppb.New(e.At),
		AvailableChange: amount(e.AvailableChange), HeldChange: amount(e.HeldChange),
	}
	if e.Number > 0 {
		shown.Available, shown.Held = amount(e.Available), amount(e.Held)
	}
	return shown
}

// Booked is what the entry added to the account's booked money, which is what is available plus what is held.
func (e Entry) Booked() money.Amount {
	return money.Amount{Minor: e.AvailableChange + e.HeldChange, Currency: e.Currency}
}

const entryColumns = `org, account, number, movement, kind, reference, currency, available_change, held_change, available, held, made_at`

func scanEntry(row store.Row) (Entry, error) { return scanEntryAnd(row) }

func scanEntryAnd(row store.Row, more ...any) (e Entry, err error) {
	var micros int64
	err = row.Scan(append([]any{
		&e.Account.Org, &e.Account.ID, &e.Number, &e.Movement, (*int32)(&e.Kind), &e.Reference, &e.Currency,
		&e.AvailableChange, &e.HeldChange, &e.Available, &e.Held, &micros,
	}, more...)...)
	e.At = time.UnixMicro(micros).UTC()
	return e, err
}

func entriesOf(ctx context.Context, q store.Querier, movements []string) ([]Entry, error) {
	return store.AllOf(ctx, q, store.Keys("wanted", movements), scanEntry, `SELECT `+entryColumns+` FROM `+store.Matching(q, "entries", "movement = wanted"))
}

// Crossing finds the entry by which a process changed a rail's book by an amount, or returns store.ErrNotFound.
func Crossing(ctx context.Context, q store.Querier, by process.Reference, change money.Amount) (Entry, error) {
	entries, err := store.All(ctx, q, scanEntry, `SELECT `+entryColumns+` FROM entries
		WHERE movement IN ($1 || '/end', $1 || '/arrive', $1 || '/refund', $1 || '/correct')`, by)
	for _, e := range entries {
		if namesRail(e.Account, change.Currency) && e.AvailableChange == change.Minor {
			return e, nil
		}
	}
	return Entry{}, cmp.Or(err, store.ErrNotFound)
}

// Crossings is a subquery, so that a reconciliation can copy millions of entries inside the database. It has those of the
// rail's book $1/$2 whose numbers are above $3 and up to $4. Its column minor is negative for money that left.
const Crossings = `(SELECT movement, account, currency, -available_change AS minor, known_as, reference, made_at FROM entries
	WHERE org = $1 AND account = $2 AND number > $3 AND number <= $4) AS crossings`
