package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

const houseIBAN, instantIBAN = "NL91ABNA0417164300", "FR1420041010050500013M02606"

// upWithTwoBanks has two banks for euros. The first gathers payments into files, and the second takes instant ones.
func upWithTwoBanks(t *testing.T) (house, instant fileBank) {
	t.Helper()
	screener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, noHits) }))
	t.Cleanup(screener.Close)
	flag := testbed.WithConfig(t, `
screening: {url: "`+screener.URL+`"}
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}]
partners:
  house:
    currencies: [EUR]
    schemes: [SEPA]
    files: {window: 5s, outbox: house/out, inbox: house/in, debtor: {name: Acme, iban: `+houseIBAN+`}}
  instant:
    currencies: [EUR]
    schemes: [SEPA_INSTANT]
    files: {outbox: instant/out, inbox: instant/in, debtor: {name: Acme, iban: `+instantIBAN+`}}`)
	w, folder := testbed.Up(t, flag), filepath.Dir(strings.TrimPrefix(flag, "--config="))
	house, instant = fileBank{w, filepath.Join(folder, "house")}, fileBank{w, filepath.Join(folder, "instant")}
	for _, b := range []fileBank{house, instant} {
		require.NoError(t, os.MkdirAll(filepath.Join(b.folder, "in"), 0o700))
	}
	return house, instant
}

// reconcileDay uploads an account's statement of today, whose rows are "amount,reference", and returns what the command says.
func (b fileBank) reconcileDay(id, account string, rows ...string) string {
	content := "date,account,currency,amount,reference\n"
	for _, row := range rows {
		content += time.Now().UTC().Format(time.DateOnly) + "," + account + ",EUR," + row + "\n"
	}
	file := filepath.Join(b.T.TempDir(), "day.csv")
	require.NoError(b.T, os.WriteFile(file, []byte(content), 0o600))
	return b.MustSluice("reconcile", file, "--id", id, "--token", b.Operator.Token)
}

func TestTwoBanksInOneCurrencyKeepTheirOwnBooks(t *testing.T) {
	house, instant := upWithTwoBanks(t)
	first := house.sent("first")
	testbed.Eventually(t, "the file is delivered", func() bool { return len(house.find("out/*")) > 0 })
	house.answer(groupStatus(first, "ACSC", ""))
	house.Maker.AwaitEnd("first", process.Completed)

	instant.Maker.Pay("second", func(p *pb.Payment) { p.Scheme = pb.Scheme_SCHEME_SEPA_INSTANT })
	second := instant.Maker.AwaitWait("second", settlement)
	instant.answer(groupStatus(second, "ACSC", ""))
	instant.Maker.AwaitEnd("second", process.Completed)
	house.AssertBook("rail-eur", "100.00")
	house.AssertBook("rail-eur-instant", "100.00")

	atInstant := strings.NewReplacer(houseIBAN, instantIBAN)
	instant.answer(atInstant.Replace(booking("CRDT", true, "b1", second.GetReference())))
	instant.Maker.AwaitEnd(instant.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	instant.answer(atInstant.Replace(booking("CRDT", false, "b2", "gift")))
	staff := house.Operator.In("platform")
	staff.AwaitWait(staff.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0], resolution)
	house.AssertBook("rail-eur", "100.00")
	house.AssertBook("rail-eur-instant", "-100.00")

	assert.Contains(t, house.reconcileDay("house", houseIBAN, "-100,"+first.GetReference()), "No break is open")
	said := house.reconcileDay("instant", instantIBAN, "100,"+second.GetReference(), "100,b2", "-99,"+second.GetReference())
	assert.Regexp(t, `Open breaks +1\n`, said)
	assert.Regexp(t, `demo/eur +second +entry 3 \(line 4\), rail-eur-instant entry 1`, said)
	assert.Contains(t, house.MustSluice("report", "instant", "--csv", "--token", house.Operator.Token), ",3,demo,eur,second,rail-eur-instant,1\n")
}

func TestALumpSumMatchesThePaymentsOfItsFile(t *testing.T) {
	house, _ := upWithTwoBanks(t)
	ids := []string{"a", "b", "c"}
	testbed.Concurrently(len(ids), func(i int) { house.Maker.Pay(ids[i]) })
	for _, id := range ids {
		house.Maker.AwaitWait(id, settlement)
	}
	testbed.Eventually(t, "the file is delivered", func() bool { return len(house.find("out/*")) > 0 })
	files := house.collect()
	require.Len(t, files, 1)
	sum := "-300," + regexp.MustCompile(`<PmtInfId>(.*?)<`).FindStringSubmatch(files[0])[1]

	said := house.reconcileDay("r", houseIBAN, sum)
	assert.Regexp(t, `Matched +3`, said)
	assert.Contains(t, said, "No break is open")
	for _, id := range ids {
		house.Maker.AwaitEnd(id, process.Completed)
	}
	assert.Regexp(t, `(?s)Seen before +3.*Duplicate +3`, house.reconcileDay("twice", houseIBAN, sum, sum))
}

func TestTheConsoleSaysWhoseABreakIs(t *testing.T) {
	w := testbed.Up(t)
	reconcile(w, "r", testbed.CamtEntry("-2", paid(w, "1")[0]))
	w.Operator.In("platform").AwaitWait("r", resolution)
	assert.Regexp(t, `(?s)demo/eur · p0.*entry 1 \(line \d+\), rail-eur entry 1`, w.VisitAs("demo-operator").Get("/processes/platform/r"))
}
