package credits

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Report holds the entries of one notification or statement, in their order, against all that the bank has
// told before. Several servers may do so at once, also with the same report. After an error, begin it anew.
type Report struct {
	db      *store.DB
	partner process.Partner
	memory
	// read is the number of the last telling that is in memory, for each day.
	read map[string]int64
}

// NewReport begins a report of a partner's.
func NewReport(db *store.DB, partner process.Partner) *Report {
	return &Report{db: db, partner: partner, memory: newMemory(), read: map[string]int64{}}
}

// Entry is the credits of one entry of the bank's.
type Entry struct {
	// Date is the booking day, or else the report's.
	Date  time.Time
	Parts []Telling
	// Unregistered are credits that were booked before there was a register, and that the entry may tell of.
	Unregistered []Telling
}

// Enter stores an entry, and returns the verdict on each of its parts.
func (r *Report) Enter(ctx context.Context, e Entry) (verdicts []Verdict, err error) {
	err = r.db.Write(ctx, func(tx store.Tx) error {
		last, err := takeTurn(ctx, tx, r.partner)
		if err == nil {
			err = r.catchUp(ctx, tx, e.Date.Format(time.DateOnly))
		}
		if err != nil {
			return err
		}
		var fresh []*Telling
		verdicts, fresh = r.enter(e)
		for _, t := range fresh {
			last++
			r.read[t.Day] = last
			if err := r.insert(ctx, tx, last, t); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `UPDATE credit_registers SET last = $2 WHERE partner = $1`, r.partner, last)
		return err
	})
	return verdicts, err
}

// HasRegister reports whether a partner has told of any credit.
func HasRegister(ctx context.Context, db *store.DB, partner process.Partner) (bool, error) {
	return store.One(ctx, db, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM credit_registers WHERE partner = $1 AND last > 0)`, partner)
}

// takeTurn locks a partner's register, and returns the number of its last telling.
func takeTurn(ctx context.Context, tx store.Tx, partner process.Partner) (int64, error) {
	return store.One(ctx, tx, store.Value[int64], `INSERT INTO credit_registers (partner, last) VALUES ($1, 0)
		ON CONFLICT (partner) DO UPDATE SET partner = $1 RETURNING last`, partner)
}

// enter returns the verdicts, and the tellings that are new.
func (m *memory) enter(e Entry) (verdicts []Verdict, fresh []*Telling) {
	for _, t := range e.Unregistered {
		if m.byID[t.Credit] == nil {
			m.learn(&t)
			fresh = append(fresh, &t)
		}
	}
	// The parts are learnt together, so that none is held against another.
	adopted := len(fresh)
	for _, t := range e.Parts {
		if known := m.byKey[t.Key]; known != nil {
			t.Verdict = known.Verdict
		} else if t.Verdict = m.judge(&t); t.Credit != "" {
			fresh = append(fresh, &t)
		}
		verdicts, m.listed[t.Credit] = append(verdicts, t.Verdict), true
		if n := len(t.Replaces); n > 0 && m.byID[t.Replaces[n-1]] != nil && m.byID[t.Replaces[n-1]].first().Amount == t.Amount {
			// A twin among the parts must not take the place of the same credit.
			m.replaced[t.Replaces[n-1]] = true
		}
	}
	for _, t := range fresh[adopted:] {
		m.learn(t)
	}
	return verdicts, fresh
}

// catchUp reads the new tellings of a day, and those of no day.
func (r *Report) catchUp(ctx context.Context, tx store.Tx, day string) error {
	var rows []told
	for _, day := range []string{"", day} {
		more, err := store.All(ctx, tx, scanTold, selectTold+`partner = $1 AND day = $2 AND number > $3`, r.partner, day, r.read[day])
		if err != nil {
			return err
		}
		rows = append(rows, more...)
	}
	slices.SortFunc(rows, func(a, b told) int { return cmp.Compare(a.number, b.number) })
	for _, t := range rows {
		r.read[t.Day] = t.number
		r.learn(&t.Telling)
	}
	return nil
}

func (r *Report) insert(ctx context.Context, tx store.Tx, number int64, t *Telling) error {
	text, err := json.Marshal(t)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO credit_tellings (partner, day, number, telling) VALUES ($1, $2, $3, $4)`, r.partner, t.Day, number, string(text))
	}
	return err
}
