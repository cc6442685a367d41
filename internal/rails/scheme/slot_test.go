package scheme_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// The seed is fixed, so that every run is the same. -rapid.seed=0 picks a random one.
var _ = flag.Set("rapid.seed", "1")

func TestSchedule(t *testing.T) {
	t.Parallel()
	// It is a Tuesday in Berlin, and still Monday in New York.
	now := time.Date(2027, 1, 4, 23, 30, 0, 0, time.UTC)
	const atOnce = ""
	for name, c := range map[string]struct {
		scheme             pb.Scheme
		currency, on, want string
	}{
		"today":                         {pb.Scheme_SCHEME_SEPA, "EUR", "2027-01-05", atOnce},
		"tomorrow":                      {pb.Scheme_SCHEME_SEPA, "EUR", "2027-01-06", "2027-01-06 from Jan 5 23:00 to Jan 6 12:55"},
		"Good Friday":                   {pb.Scheme_SCHEME_SEPA, "EUR", "2027-03-26", "2027-03-30 from Mar 29 22:00 to Mar 30 11:55"},
		"the day that has 23 hours":     {pb.Scheme_SCHEME_SEPA_INSTANT, "EUR", "2027-03-28", "2027-03-28 from Mar 27 23:00 to Mar 28 21:55"},
		"ACH, today and past a cut-off": {pb.Scheme_SCHEME_ACH, "USD", "2027-01-04", atOnce},
		"ACH, the earliest":             {pb.Scheme_SCHEME_ACH, "USD", "2027-01-06", atOnce},
		"ACH, after a long weekend":     {pb.Scheme_SCHEME_ACH, "USD", "2027-01-19", "2027-01-19 from Jan 15 05:00 to Jan 15 21:55"},
		"own accounts, on a Sunday":     {pb.Scheme_SCHEME_BOOK, "USD", "2027-01-10", "2027-01-10 from Jan 10 05:00 to Jan 11 04:55"},
		"own accounts, today":           {pb.Scheme_SCHEME_BOOK, "JPY", "2027-01-04", atOnce},
		"a year ahead":                  {pb.Scheme_SCHEME_SEPA, "EUR", "2028-01-05", "2028-01-05 from Jan 4 23:00 to Jan 5 12:55"},
		"a year and a day ahead":        {pb.Scheme_SCHEME_SEPA, "EUR", "2028-01-06", "payment.executeOn: is more than a year ahead"},
		"yesterday":                     {pb.Scheme_SCHEME_SEPA, "EUR", "2027-01-04", "payment.executeOn: is in the past: at the bank it is 2027-01-05"},
	} {
		later, err := banks.Schedule(&pb.Payment{Scheme: c.scheme, Amount: &pb.Money{Currency: c.currency}, ExecuteOn: c.on}, now)
		got := atOnce
		if err != nil {
			got = err.Error()
		} else if later.Day != "" {
			got = later.Day + later.Due.UTC().Format(" from Jan 2 15:04") + later.LastTry.UTC().Format(" to Jan 2 15:04")
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestACutOffThatSummerTimeSkipsStillLeavesItsDay(t *testing.T) {
	t.Parallel()
	santiago, err := time.LoadLocation("America/Santiago")
	require.NoError(t, err)
	b := scheme.Bank{Zone: santiago, CutOffs: map[scheme.Name]time.Duration{scheme.SEPAInstant: 30 * time.Minute}}
	require.Equal(t, "2027-09-05", b.Slot(scheme.SEPAInstant, "EUR", time.Date(2027, 9, 5, 1, 0, 0, 0, santiago)).Day)
}

// The day that the bank really gets is Slot's at the time of the send, so a schedule must agree with that.
func TestAScheduledPaymentIsPaidOnTheFirstPossibleDayAndNeverBefore(t *testing.T) {
	t.Parallel()
	// Santiago, Havana and Beirut change their clocks at midnight, and Lord Howe by half an hour.
	zones := []string{"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Asia/Beirut", "Australia/Lord_Howe", "Pacific/Kiritimati"}
	rapid.Check(t, func(t *rapid.T) {
		zone, err := time.LoadLocation(rapid.SampledFrom(zones).Draw(t, "zone"))
		require.NoError(t, err)
		n := rapid.SampledFrom(scheme.All).Draw(t, "scheme")
		cutOff := time.Duration(rapid.SampledFrom([]int{0, 1, 150, 930, 1439}).Draw(t, "cut-off")) * time.Minute
		b := scheme.Bank{Name: "bank", Zone: zone, CutOffs: map[scheme.Name]time.Duration{n: cutOff}}
		now := time.Date(2027, 1, 1, 0, rapid.IntRange(0, 3*365*24*60).Draw(t, "minutes"), 0, 0, time.UTC).In(zone)
		paidIfSent := func(at time.Time) string { return b.Slot(n, "USD", at).Day }

		for ahead := range 365 {
			on := time.Date(now.Year(), now.Month(), now.Day()+ahead, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			later, err := scheme.Banks{b}.Schedule(&pb.Payment{Rail: "bank", Scheme: n.Proto(), Amount: &pb.Money{Currency: "USD"}, ExecuteOn: on}, now)
			require.NoError(t, err)
			if later.Day == "" {
				require.GreaterOrEqual(t, paidIfSent(now), on)
				continue
			}
			require.Less(t, paidIfSent(now), on)
			require.GreaterOrEqual(t, later.Day, on)
			require.WithinRange(t, later.Due, now, later.LastTry)
			require.Equal(t, later.Day, paidIfSent(later.Due), "sent when due")
			require.Equal(t, later.Day, paidIfSent(later.LastTry), "sent at the last try")
			require.NotEqual(t, later.Due.In(zone).Day(), later.Due.Add(-time.Second).In(zone).Day(), "due as a day begins")
			require.Less(t, paidIfSent(later.Due.Add(-8*24*time.Hour)), on)
		}
	})
}

// A batch does this for each of its rows.
func BenchmarkRouteAndSchedule(b *testing.B) {
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	for b.Loop() {
		p := &pb.Payment{Amount: &pb.Money{Value: "1", Currency: "EUR"}, Beneficiary: &pb.Beneficiary{Name: "Ada Tiles GmbH", Iban: german}, ExecuteOn: "2027-03-26"}
		require.NoError(b, banks.Route(p, now))
		_, err := banks.Schedule(p, now)
		require.NoError(b, err)
	}
}
