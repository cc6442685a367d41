package credits

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/kinds/returns"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// Bookings finds how the credits of a statement were booked. A statement may group and name them
// otherwise than the notification did.
type Bookings struct {
	db *store.DB
	// days has the tellings of each day that a line has had, under each of their references.
	days map[string]map[string][]told
	keys LineKeys
	// nameless counts the credits that the file has had with no reference of the bank's, by day and content.
	nameless map[string]int
}

// NewBookings is for the lines of one file.
func NewBookings(db *store.DB) *Bookings {
	return &Bookings{db: db, days: map[string]map[string][]told{}, keys: LineKeys{}, nameless: map[string]int{}}
}

type told struct {
	partner process.Partner
	number  int64
	Telling
}

const selectTold = `SELECT partner, number, telling FROM credit_tellings WHERE `

func scanTold(row store.Row) (t told, err error) {
	var text []byte
	if err := row.Scan(&t.partner, &t.number, &text); err != nil {
		return t, err
	}
	return t, json.Unmarshal(text, &t.Telling)
}

// Transfers is the line's own Transfers, unless its money was booked in other parts or under other references.
func (b *Bookings) Transfers(ctx context.Context, line statement.Line) (parts []statement.Part, addUp bool, err error) {
	if parts, addUp = line.Transfers(); !addUp || line.Amount.Minor <= 0 {
		return parts, addUp, nil
	}
	if returns, err := claimedBy(ctx, b.db, b.keys.Next(line)); err != nil || len(returns) > 0 {
		return returns, true, err
	}
	byName, err := b.load(ctx, line.Day())
	if err != nil || len(byName) == 0 {
		return parts, true, err
	}
	var booked []statement.Part
	rest, seen := line.Amount.Minor, map[ID]bool{}
	for _, t := range Tell(line, parts) {
		for _, known := range slices.Concat(named(byName, t, seen), b.unnamed(byName, t)) {
			part, err := b.asBooked(ctx, known)
			if err != nil {
				return nil, false, err
			}
			if part.Amount.Currency == line.Amount.Currency {
				booked, rest = append(booked, part), rest-part.Amount.Minor
			}
		}
	}
	if rest != 0 || slices.EqualFunc(parts, booked, func(p, as statement.Part) bool {
		return p.Amount == as.Amount && (as.BankReference == cmp.Or(p.BankReference, line.BankReference) || as.Reversal && as.Reference == p.Reference)
	}) {
		return parts, true, nil
	}
	return booked, true, nil
}

// named lists the credits that are a telling's money, or hold it, or are a part of it, and were not seen before.
func named(byName map[string][]told, t Telling, seen map[ID]bool) (found []told) {
	for _, name := range t.references() {
		for i := range byName[name] {
			if known := &byName[name][i]; !seen[known.Credit] && relate(&t, &known.Telling) >= nested {
				found, seen[known.Credit] = append(found, *known), true
			}
		}
	}
	return found
}

// unnamed finds the credit that a statement in the inbox told of just so, with no reference of the bank's.
func (b *Bookings) unnamed(byName map[string][]told, t Telling) []told {
	if t.isNamed() {
		return nil
	}
	twins, nth := byName[t.content()], b.nameless[t.Day+t.content()]
	b.nameless[t.Day+t.content()]++
	return twins[min(nth, len(twins)):min(nth+1, len(twins))]
}

// asBooked is the zero Part for a credit that has no money in the ledger.
func (b *Bookings) asBooked(ctx context.Context, t told) (statement.Part, error) {
	s, err := Process(ctx, b.db, t.partner, t.Credit, t.Returns)
	in, back := s.GetPayIn(), s.GetReturn()
	switch {
	case errors.Is(err, store.ErrNotFound), s.GetReason() == pb.Reason_REASON_BOOKED_ELSEWHERE, len(s.GetEntries()) == 0 && err == nil:
		return statement.Part{}, nil
	case back != nil:
		return statement.Part{Amount: money.Of(back.GetAmount()), Detail: statement.Detail{Reference: back.GetPaymentReference(), Reversal: true}}, nil
	case in != nil:
		return statement.Part{Amount: money.Of(in.GetAmount()), Detail: statement.Detail{
			BankReference: cmp.Or(in.GetStatementReference(), in.GetTransferId()), Counterparty: in.GetSender().GetName(),
		}}, nil
	}
	return statement.Part{}, err
}

// Process reads the pay-in that a credit started, or its return of a payment, or returns store.ErrNotFound.
func Process(ctx context.Context, db *store.DB, partner process.Partner, id ID, payment process.Reference) (*pb.Status, error) {
	record, err := db.Claimant(ctx, payins.New(&pb.PayIn{Rail: string(partner), TransferId: string(id)}, process.Rules{}))
	if errors.Is(err, store.ErrNotFound) && payment != "" {
		record, err = db.Claimant(ctx, returns.New(&pb.Status{Reference: string(payment)}, string(id), nil, ""))
	}
	return record.Status, err
}

func (b *Bookings) load(ctx context.Context, day string) (map[string][]told, error) {
	if byName, known := b.days[day]; known {
		return byName, nil
	}
	all, err := store.All(ctx, b.db, scanTold, selectTold+`partner IN (SELECT partner FROM credit_registers) AND day = $1 ORDER BY number`, day)
	byName := map[string][]told{}
	for _, t := range all {
		if twins := byName[t.content()]; !t.isNamed() && t.Medium != "" && !slices.ContainsFunc(twins, func(o told) bool { return o.Credit == t.Credit }) {
			byName[t.content()] = append(twins, t)
		}
		for _, name := range t.references() {
			if name != "" {
				byName[name] = append(byName[name], t)
			}
		}
	}
	if err == nil {
		b.days[day] = byName
	}
	return byName, err
}
