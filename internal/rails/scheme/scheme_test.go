package scheme_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

const german, swiss, british, turkish = "DE89370400440532013000", "CH9300762011623852957", "GB29NWBK60161331926819", "TR330006100519786457841326"

var banks = scheme.Banks{
	{Name: "euro", Currencies: []money.Currency{"EUR"}, Schemes: []scheme.Name{scheme.SEPA, scheme.SEPAInstant}, Account: scheme.Account{IBAN: german}, Letters: scheme.BasicLatin},
	{Name: "ach", Currencies: []money.Currency{"USD"}, Schemes: []scheme.Name{scheme.ACH}, Letters: scheme.ASCII},
	{Name: "wires", Currencies: []money.Currency{"USD"}, Schemes: []scheme.Name{scheme.Wire}},
	{Name: "uk", Currencies: []money.Currency{"GBP"}, Schemes: []scheme.Name{scheme.UK, scheme.International}, LacksAddress: true},
	{Name: "abroad", AnyCurrency: true, Schemes: []scheme.Name{scheme.International}},
}

func TestRoute(t *testing.T) {
	t.Parallel()
	const address, us = `, "address": {"town": "Zug", "country": "CH"}`, `"routingNumber": "021000021"`
	iban := func(iban string) string { return `"iban": "` + iban + `"` }
	for _, c := range []struct{ amount, to, rest, want string }{
		{"1 EUR", iban(german), "", "euro SEPA"},
		{"1 EUR", iban(german), `, "scheme": "SCHEME_SEPA_INSTANT"`, "euro SEPA_INSTANT"},
		{"1 EUR", iban(swiss), "", "payment.beneficiary.address"},
		{"1 EUR", iban(swiss) + address, "", "euro SEPA"},
		{"1 EUR", iban(turkish) + address, "", "abroad INTERNATIONAL"},
		{"1 EUR", iban(turkish) + address, `, "scheme": "SCHEME_SEPA"`, "payment.beneficiary.iban"},
		{"1 EUR", us + address, "", "payment.beneficiary.routingNumber"},
		{"1 EUR", iban(german), `, "scheme": "SCHEME_ACH"`, "payment.amount.currency"},
		{"1000000000 EUR", iban(german), `, "scheme": "SCHEME_SEPA"`, "payment.amount.value"},
		{"1 EUR", iban(german), `, "memo": "` + strings.Repeat("x", 140) + `"`, "euro SEPA"},
		{"1 EUR", iban(german), `, "memo": "` + strings.Repeat("ß", 71) + `"`, "payment.memo"},
		{"1 EUR", iban(german), `, "memo": "x", "creditorReference": "RF18539007547034"`, "payment.memo"},
		{"1 EUR", iban(turkish) + address, `, "memo": "x", "creditorReference": "RF18539007547034"`, "payment.memo"},
		{"99999999.99 USD", us, "", "ach ACH"},
		{"100000000 USD", us, "", "payment.beneficiary.address"},
		{"100000000 USD", us + address, "", "wires WIRE"},
		{"1 USD", us, `, "memo": "` + strings.Repeat("x", 81) + `"`, "payment.memo"},
		{"1 USD", iban(german) + address, "", "abroad INTERNATIONAL"},
		{"1 GBP", `"sortCode": "601613"`, "", "uk UK"},
		{"1 GBP", iban(british), "", "uk UK"},
		{"1 GBP", iban(german) + address, "", "payment.scheme"},
		{"1 JPY", `"sortCode": "601613"`, "", "payment.beneficiary.sortCode"},
	} {
		value, currency, _ := strings.Cut(c.amount, " ")
		p := &pb.Payment{}
		require.NoError(t, protojson.Unmarshal(
			fmt.Appendf(nil, `{"amount": {"value": %q, "currency": %q}, "beneficiary": {"name": "Ada", %s}%s}`, value, currency, c.to, c.rest), p))
		problems, _ := errors.AsType[process.Problems](banks.Route(p, time.Now()))
		got := p.GetRail() + " " + string(scheme.Of(p.GetScheme()))
		if len(problems) > 0 {
			got = problems[0].Field
		}
		assert.Equal(t, c.want, got, "%v: %v", c, problems)
	}
}

func TestSlots(t *testing.T) {
	t.Parallel()
	late := scheme.Bank{Zone: time.UTC, CutOffs: map[scheme.Name]time.Duration{scheme.SEPA: 22 * time.Hour}}
	for name, c := range map[string]struct {
		bank     scheme.Bank
		scheme   scheme.Name
		at, want string
	}{
		"before the cut-off":             {banks[0], scheme.SEPA, "2027-01-04T12:59:00Z", "2027-01-04"},
		"at the cut-off":                 {banks[0], scheme.SEPA, "2027-01-04T13:00:00Z", "2027-01-05"},
		"in summer time":                 {banks[0], scheme.SEPA, "2027-07-05T12:00:00Z", "2027-07-06"},
		"the bank's own cut-off":         {late, scheme.SEPA, "2027-01-04T21:00:00Z", "2027-01-04"},
		"over Easter":                    {banks[0], scheme.SEPA, "2027-03-25T18:00:00Z", "2027-03-30"},
		"instant, on the bank's day":     {banks[0], scheme.SEPAInstant, "2027-01-02T23:30:00Z", "2027-01-03"},
		"ACH, the next day":              {banks[1], scheme.ACH, "2027-01-04T21:00:00Z", "2027-01-05"},
		"ACH, over a Monday's holiday":   {banks[1], scheme.ACH, "2027-01-15T15:00:00Z", "2027-01-19"},
		"the Friday before Christmas":    {banks[2], scheme.Wire, "2027-12-24T15:00:00Z", "2027-12-24"},
		"the Monday after the Fourth":    {banks[2], scheme.Wire, "2027-07-05T15:00:00Z", "2027-07-06"},
		"a British substitute day":       {banks[3], scheme.UK, "2027-12-27T09:00:00Z", "2027-12-29"},
		"dollars abroad on a US holiday": {banks[0], scheme.International, "2027-01-18T08:00:00Z", "2027-01-19"},
		"abroad on the bank's holiday":   {banks[0], scheme.International, "2027-03-29T08:00:00Z", "2027-03-30"},
	} {
		at, err := time.Parse(time.RFC3339, c.at)
		require.NoError(t, err)
		slot := c.bank.Slot(c.scheme, cmp.Or(c.scheme.Currency(), "USD"), at)
		assert.Equal(t, c.want, slot.Day, name)
		assert.True(t, slot.CutOff.After(at), name)
	}
}

func TestOnlyAnInstantPaymentFallsOnAWeekend(t *testing.T) {
	t.Parallel()
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, n := range slices.DeleteFunc(slices.Clone(scheme.All), func(n scheme.Name) bool { return n == scheme.SEPAInstant }) {
		for at := start; at.Year() < 2029; at = at.Add(7 * time.Hour) {
			day, err := time.Parse(time.DateOnly, scheme.Bank{}.Slot(n, "EUR", at).Day)
			require.NoError(t, err)
			require.NotContains(t, []time.Weekday{time.Saturday, time.Sunday}, day.Weekday(), "%s at %s", n, at)
			require.WithinRange(t, day, at.AddDate(0, 0, -2), at.AddDate(0, 0, 7), "%s at %s", n, at)
		}
	}
}
