package reconcile

import (
	"cmp"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

func (l *loader) End(s statement.Statement) error {
	defer func() { l.reading = reading{} }()
	switch err := l.begin(s); {
	case err != nil:
		return err
	case l.ours:
		l.notePeriod(s)
		return cmp.Or(l.noteBalances(s), l.checkSum(s))
	case l.Rows == l.rowsBefore:
		// With no line to say that it is another's, it would pass for a quiet day.
		return l.add(line{place: nameOf(s), day: l.dayOf(s)})
	}
	return nil
}

func nameOf(s statement.Statement) string { return process.Tidy("statement "+s.ID, process.MaxName) }

func (l *loader) dayOf(s statement.Statement) time.Time {
	return cmp.Or(l.last, s.To, s.Created, time.Unix(0, 0))
}

func (l *loader) notePeriod(s statement.Statement) {
	from, to := earlier(s.From, l.first), later(s.To, l.last)
	if s.Partial || from.IsZero() {
		return
	}
	// A date stands for its whole day, unless the statement was made before that was over.
	if to.Equal(to.Truncate(24 * time.Hour)) {
		to = to.AddDate(0, 0, 1)
	}
	of := ownAccount{l.account, s.Currency}
	known := l.periods[of]
	l.periods[of] = Period{l.account, s.Currency, earlier(known.From, from), later(known.Until, earlier(to, s.Created))}
}

func (l *loader) noteBalances(s statement.Statement) error {
	if s.Opening == nil || s.Closing == nil || s.Opening.Currency != s.Closing.Currency {
		return nil
	}
	midnight := func(t time.Time) int64 {
		return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC).UnixMicro()
	}
	this := span{
		number: l.previous.number + 1, name: nameOf(s), account: l.account, currency: s.Opening.Currency,
		opening: s.Opening.Minor, closing: s.Closing.Minor, lastDay: midnight(cmp.Or(s.To, l.dayOf(s))),
	}
	if cmp.Or(s.To, l.last).IsZero() && this.account == l.previous.account {
		// The time at which a file of many days was made says less than a statement's place in it.
		this.lastDay = l.previous.lastDay
	}
	if this.firstDay = this.lastDay; !cmp.Or(s.From, l.first).IsZero() {
		this.firstDay = min(this.lastDay, midnight(cmp.Or(s.From, l.first)))
	}
	l.previous, l.spans = this, append(l.spans, this)
	return l.flushIfFull()
}

func (l *loader) checkSum(s statement.Statement) error {
	row := line{place: nameOf(s), day: l.dayOf(s), why: l.tally.Flaw(s)}
	if row.why == "" {
		return nil
	}
	var closing money.Amount
	if s.Discrepancy == "" {
		closing = *s.Closing
		if reached, fits := l.tally.Reached(s); fits && s.Opening.Currency == s.Currency && closing.Currency == s.Currency {
			row.amount = money.Amount{Minor: closing.Minor - reached.Minor, Currency: s.Currency}
		}
	}
	row.fingerprint = fingerprint(row.day, "", s.Account, closing, row.why)
	return l.add(row)
}
