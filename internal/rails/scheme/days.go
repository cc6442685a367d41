package scheme

import (
	"sync"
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
	calendar *calendar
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

// calendar remembers its answers, since each row of a batch asks about the same few days.
type calendar struct {
	rules *cal.BusinessCalendar
	open  sync.Map
}

func closedOn(holidays ...*cal.Holiday) *calendar {
	rules := cal.NewBusinessCalendar()
	rules.AddHoliday(holidays...)
	return &calendar{rules: rules}
}

func (c *calendar) isOpen(day time.Time) bool {
	if c == nil {
		return true
	}
	open, known := c.open.Load(day.Unix())
	if !known {
		open = c.rules.IsWorkday(day)
		c.open.Store(day.Unix(), open)
	}
	return open == true
}

// federalReserve has the federal holidays, but is open on the Friday before one that falls on a Saturday:
// https://richmondfed.org/about_us/holiday_schedule
func federalReserve() (holidays []*cal.Holiday) {
	for _, h := range us.Holidays {
		holidays = append(holidays, h.Clone(&cal.Holiday{Observed: []cal.AltDay{{Day: time.Sunday, Offset: 1}}}))
	}
	return holidays
}
