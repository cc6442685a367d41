package scheme

import (
	"cmp"
	"slices"
	"time"
	_ "time/tzdata" // a small container has no zones

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/ecb"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/us"

	"github.com/sluice-gateway/sluice/internal/money"
)

// days say when a scheme works.
type days struct {
	// calendar is nil for one that never closes.
	calendar *cal.BusinessCalendar
	// zone and cutOff stand in for the bank's own, if the config gives none.
	zone   *time.Location
	cutOff time.Duration
	// lead is how many business days after its submission a transfer is paid.
	lead int
}

// TARGET's closing days: https://www.ecb.europa.eu/press/pr/date/2000/html/pr001214_4.en.html
var (
	everyDay    = days{zone: zone("Europe/Berlin")}
	targetDays  = days{calendar: closedOn(ecb.Holidays...), zone: zone("Europe/Berlin"), cutOff: 14 * time.Hour}
	fedwireDays = days{calendar: closedOn(federalReserve()...), zone: zone("America/New_York"), cutOff: 16 * time.Hour}
	// An entry that is dated today is Same Day ACH, which has a lower limit and a fee.
	achDays           = days{calendar: fedwireDays.calendar, zone: fedwireDays.zone, cutOff: 17 * time.Hour, lead: 1}
	ukDays            = days{calendar: closedOn(gb.Holidays...), zone: zone("Europe/London"), cutOff: 17 * time.Hour}
	correspondentDays = days{calendar: closedOn(ecb.NewYear, ecb.ChristmasDay), zone: time.UTC, cutOff: 12 * time.Hour}

	// A payment abroad settles in its currency's own system.
	currencyDays = map[money.Currency]days{"EUR": targetDays, "USD": fedwireDays, "GBP": ukDays}
)

func zone(name string) *time.Location {
	location, err := time.LoadLocation(name)
	if err != nil {
		panic(err) // the program carries the zones with it
	}
	return location
}

func closedOn(holidays ...*cal.Holiday) *cal.BusinessCalendar {
	calendar := cal.NewBusinessCalendar()
	calendar.AddHoliday(holidays...)
	return calendar
}

// federalReserve has the federal holidays, but is open on the Friday before one that falls on a Saturday:
// https://richmondfed.org/about_us/holiday_schedule
func federalReserve() (holidays []*cal.Holiday) {
	for _, h := range us.Holidays {
		holidays = append(holidays, h.Clone(&cal.Holiday{Observed: []cal.AltDay{{Day: time.Sunday, Offset: 1}}}))
	}
	return holidays
}

// Slot is when a transfer goes.
type Slot struct {
	// Day is the execution date, as 2027-01-28.
	Day string
	// CutOff is the last moment at which the bank takes it for that day.
	CutOff time.Time
}

// Slot returns the earliest that a transfer can get, if it is handed to the bank at a time.
func (b Bank) Slot(n Name, currency money.Currency, at time.Time) Slot {
	d := schemes[n].days
	calendars := []*cal.BusinessCalendar{d.calendar}
	if n == International {
		// The bank itself must be open too.
		home := schemes[All[slices.IndexFunc(All, func(local Name) bool { return local.Reaches(b.Account) })]].days
		d.zone, calendars = home.zone, append(calendars, home.calendar, currencyDays[currency].calendar)
	}
	at = at.In(cmp.Or(b.Zone, d.zone))
	nextOpen := func(day time.Time) time.Time {
		for slices.ContainsFunc(calendars, func(c *cal.BusinessCalendar) bool { return c != nil && !c.IsWorkday(day) }) {
			day = day.AddDate(0, 0, 1)
		}
		return day
	}
	cutOff := func(day time.Time) time.Time {
		// Counted on the clock, so that it holds on the days when that is changed.
		return time.Date(day.Year(), day.Month(), day.Day(), 0, int(cmp.Or(b.CutOffs[n], d.cutOff, 24*time.Hour).Minutes()), 0, 0, day.Location())
	}
	day := nextOpen(time.Date(at.Year(), at.Month(), at.Day(), 12, 0, 0, 0, at.Location()))
	if !at.Before(cutOff(day)) {
		day = nextOpen(day.AddDate(0, 0, 1))
	}
	slot := Slot{CutOff: cutOff(day)}
	for range d.lead {
		day = nextOpen(day.AddDate(0, 0, 1))
	}
	slot.Day = day.Format(time.DateOnly)
	return slot
}
