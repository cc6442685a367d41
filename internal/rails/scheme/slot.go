package scheme

import (
	"cmp"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// CarryingTime is how long before a cut-off a file closes, so that it reaches the bank by then.
const CarryingTime = 5 * time.Minute

// Slot is when a transfer goes.
type Slot struct {
	// Day is the execution date, as 2027-01-28.
	Day string
	// CutOff is the last moment at which the bank takes it for that day.
	CutOff time.Time
}

// Slot returns the earliest that a transfer can get, if it is handed to the bank at a time.
func (b Bank) Slot(n Name, currency money.Currency, at time.Time) Slot {
	return b.timetable(n, currency).earliest(at)
}

// Schedule implements process.Router.
func (all Banks) Schedule(p *pb.Payment, now time.Time) (process.Schedule, error) {
	const field = "payment.executeOn"
	day, err := time.Parse(time.DateOnly, p.GetExecuteOn())
	if err != nil {
		return process.Schedule{}, process.Invalid(field, "is not a day")
	}
	t := all.timetableOf(p)
	switch today := t.dayAt(now); {
	case day.Before(today):
		return process.Schedule{}, process.Invalid(field, "is in the past: at the bank it is %s", today.Format(time.DateOnly))
	case day.After(today.AddDate(1, 0, 0)):
		return process.Schedule{}, process.Invalid(field, "is more than a year ahead")
	}
	paid := t.nearestOpen(day, forward)
	handed := t.businessDays(paid, t.lead, backward)
	if !handed.After(t.handingDay(now)) {
		return process.Schedule{}, nil
	}
	due := t.clock(handed, 0)
	return process.Schedule{
		Day: paid.Format(time.DateOnly), Due: due, LastTry: due.Add(max(0, t.clock(handed, t.cutOff).Sub(due)-CarryingTime)),
	}, nil
}

// timetable is when one bank works a scheme. It counts days as midnights in UTC, where no clock changes.
type timetable struct {
	calendars []*calendar
	zone      *time.Location
	cutOff    time.Duration
	lead      int
}

const (
	forward, backward = 1, -1
	wholeDay          = 24 * time.Hour
)

func (b Bank) timetable(n Name, currency money.Currency) timetable {
	d := schemes[n].days
	calendars := []*calendar{d.calendar}
	if n == International {
		// The bank itself must be open too.
		home := schemes[All[slices.IndexFunc(All, func(local Name) bool { return local.Reaches(b.Account) })]].days
		d.zone, calendars = home.zone, append(calendars, home.calendar, currencyDays[currency].calendar)
	}
	return timetable{calendars: calendars, zone: cmp.Or(b.Zone, d.zone), cutOff: cmp.Or(b.CutOffs[n], d.cutOff, wholeDay), lead: d.lead}
}

// timetableOf is for a payment that has its route.
func (all Banks) timetableOf(p *pb.Payment) timetable {
	currency := money.Currency(p.GetAmount().GetCurrency())
	if p.GetScheme() != pb.Scheme_SCHEME_BOOK {
		return all.Named(process.Partner(p.GetRail())).timetable(Of(p.GetScheme()), currency)
	}
	// The ledger never closes. Its day begins with the bank's, so that a transfer can fund that day's payments.
	own := timetable{zone: cmp.Or(currencyDays[currency].zone, time.UTC), cutOff: wholeDay}
	if banks := all.Carrying(currency); len(banks) > 0 {
		own.zone = cmp.Or(banks[0].Zone, own.zone)
	}
	return own
}

func (t timetable) earliest(at time.Time) Slot {
	handed := t.handingDay(at)
	return Slot{Day: t.businessDays(handed, t.lead, forward).Format(time.DateOnly), CutOff: t.clock(handed, t.cutOff)}
}

// handingDay is the business day on which the bank counts a transfer as received.
func (t timetable) handingDay(at time.Time) time.Time {
	day := t.nearestOpen(t.dayAt(at), forward)
	if !at.Before(t.clock(day, t.cutOff)) {
		return t.businessDays(day, 1, forward)
	}
	return day
}

func (t timetable) dayAt(at time.Time) time.Time {
	year, month, day := at.In(t.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func (t timetable) nearestOpen(day time.Time, direction int) time.Time {
	for slices.ContainsFunc(t.calendars, func(c *calendar) bool { return !c.isOpen(day) }) {
		day = day.AddDate(0, 0, direction)
	}
	return day
}

func (t timetable) businessDays(day time.Time, count, direction int) time.Time {
	for range count {
		day = t.nearestOpen(day.AddDate(0, 0, direction), direction)
	}
	return day
}

// clock is the moment at which the bank's clock shows a time of day.
func (t timetable) clock(day time.Time, sinceMidnight time.Duration) time.Time {
	shown := day.Add(sinceMidnight)
	at := time.Date(shown.Year(), shown.Month(), shown.Day(), shown.Hour(), shown.Minute(), 0, 0, t.zone)
	// Where summer time skips midnight, time.Date may answer with the evening before.
	_, offset := at.Zone()
	return at.Add(time.Duration(max(0, shown.Unix()-at.Unix()-int64(offset))) * time.Second)
}
