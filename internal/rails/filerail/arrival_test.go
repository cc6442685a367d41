package filerail

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/kinds/returns"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// The seed is fixed, so that every run is the same. -rapid.seed=0 picks a random one.
var _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "60")

// taker takes events as a server does, while no person decides anything.
type taker struct {
	sync.Mutex
	events    map[string]Event
	takenBack map[string]bool
}

func newTaker(b *bank) *taker {
	k := &taker{events: map[string]Event{}, takenBack: map[string]bool{}}
	b.Take = k.take
	return k
}

func (k *taker) take(_ context.Context, e Event) error {
	k.Lock()
	defer k.Unlock()
	for _, id := range e.Replaces {
		vague, known := k.events[id]
		if !known {
			return errors.New("not yet")
		}
		if vague.Account != "" && vague.Sender.Name != "" && vague.Resembles == "" {
			return nil // It has been credited.
		}
		k.takenBack[id] = true
	}
	if e.Type != "" {
		k.events[e.ID] = e
	}
	return nil
}

// standing lists what is booked, and what a person is asked about, as "AMOUNT SENDER".
func (k *taker) standing() (booked, asked []string) {
	for id, e := range k.events {
		words := strings.TrimSpace(fmt.Sprint(e.Amount.Minor/100, " ", e.Sender.Name))
		if e.Type == callback.TransferReturned {
			words += " back"
		}
		switch {
		case k.takenBack[id]:
		case e.Resembles != "":
			asked = append(asked, words)
		default:
			booked = append(booked, words)
		}
	}
	return booked, asked
}

func paidBy(sender, value, own string) string {
	return detail("", "acme/eur", amount(value), tag("Refs", tag("AcctSvcrRef", own)), tag("RltdPties", tag("Dbtr", tag("Nm", sender))))
}

func returned(value, own string) string {
	return detail(ours, "", amount(value), tag("Refs", tag("AcctSvcrRef", own)), sentBack)
}

func TestCreditsAreNeitherMergedNorDoubled(t *testing.T) {
	t.Parallel()
	in := func(value, reference string, details ...string) string {
		return entry("CRDT", value, reference, details...)
	}
	ada, bo, bare := paidBy("Ada", "5", ""), paidBy("Bo", "4", ""), detail("", "", amount("5"))
	b := newBank(t)
	for name, c := range map[string]struct {
		files         []string
		booked, asked string
	}{
		"told again":                    {[]string{in("5", "E", ada), in("5", "E", ada)}, "5 Ada", ""},
		"twins with references":         {[]string{in("5", "E", ada), in("5", "F", ada)}, "5 Ada,5 Ada", ""},
		"twins in one file":             {[]string{in("5", "", ada) + in("5", "", ada)}, "5 Ada,5 Ada", ""},
		"twins in two files":            {[]string{in("5", "", ada), in("5", "", ada)}, "5 Ada", "5 Ada"},
		"twins in a batch":              {[]string{in("10", "E", ada, ada), in("10", "E", ada, ada)}, "5 Ada,5 Ada", ""},
		"bare twins, then their names":  {[]string{in("10", "E", bare, bare), in("10", "E", ada, paidBy("Bo", "5", ""))}, "5 Ada,5 Bo", ""},
		"one reference on two days":     {[]string{in("5", "E", ada), strings.Replace(in("5", "E", ada), "03-01", "03-02", 1)}, "5 Ada,5 Ada", ""},
		"undated, then dated":           {[]string{strings.ReplaceAll(in("5", "E", ada), "BookgDt", "Other"), in("5", "E", ada)}, "5 Ada", ""},
		"one reference twice in a file": {[]string{in("5", "E", ada) + in("5", "E", ada)}, "5 Ada", "5 Ada"},
		"one reference, two amounts":    {[]string{in("5", "E", ada), in("4", "E", bo)}, "5 Ada", "4 Bo"},
		"without, then with":            {[]string{in("5", "", ada), in("5", "E", ada)}, "5 Ada", "5 Ada"},
		"whole, then split":             {[]string{in("9", "E", paidBy("Ada", "9", "")), in("9", "E", ada, bo)}, "9 Ada", ""},
		"split, then whole":             {[]string{in("9", "E", ada, bo), in("9", "E", paidBy("Ada", "9", ""))}, "4 Bo,5 Ada", ""},
		"a sum with no reference":       {[]string{in("9", ""), in("9", "E", ada, bo)}, "9", "4 Bo,5 Ada"},
		"the same, after its parts":     {[]string{in("9", "E", ada, bo), in("9", "")}, "4 Bo,5 Ada", "9"},
		"a sum and details in one file": {[]string{in("9", "E") + in("9", "E", ada, bo)}, "4 Bo,5 Ada", ""},
		"a sum that is a return":        {[]string{in("5", "E"), in("5", "E", returned("5", ""))}, "5 back", ""},
		"a return, then split":          {[]string{in("9", "E", returned("9", "")), in("9", "E", returned("5", ""), returned("4", ""))}, "9 back", ""},
	} {
		k := newTaker(b)
		for i, entries := range c.files {
			file := camt054(fmt.Sprint(i), entries)
			b.send(file)
			b.send(file)
		}
		booked, asked := k.standing()
		assert.Equal(t, c.booked, strings.Join(slices.Sorted(slices.Values(booked)), ","), name)
		assert.Equal(t, c.asked, strings.Join(slices.Sorted(slices.Values(asked)), ","), name)
		forgetCredits(t, b)
	}
	assert.Empty(t, b.notes())

	b.send(camt054("n", in("8", "E", ada, bo), entry("DBIT", "5", "F", detail(ours, "", sentBack))))
	require.Len(t, b.notes(), 1)
	assert.Contains(t, b.notes()[0], "do not add up")
	assert.Contains(t, b.notes()[0], "takes back an earlier credit")
}

func forgetCredits(t *testing.T, b *bank) {
	t.Helper()
	require.NoError(t, b.DB.Exec(t.Context(), `DELETE FROM credit_tellings`))
}

// realCredit is money that did arrive. There are few sorts, so that many look alike.
type realCredit struct {
	number, euros int
	// sender is empty for a return.
	sender string
}

func (c realCredit) String() string {
	if c.sender == "" {
		return fmt.Sprint(c.euros, " back")
	}
	return fmt.Sprint(c.euros, " ", c.sender)
}

// reportsOf draws the entries in which a bank tells of a batch. A careful bank leaves out no reference.
func reportsOf(t *rapid.T, name string, batch []realCredit, careful, once bool) (entries []string) {
	given := func(reference string) string {
		if careful || rapid.Bool().Draw(t, "with "+reference) {
			return reference
		}
		return ""
	}
	tell := func(reference string, of ...realCredit) (details, summary string) {
		var parts []string
		sum := 0
		for _, c := range of {
			own, value := given(fmt.Sprint("T", c.number)), fmt.Sprint(c.euros)
			if sum += c.euros; c.sender == "" {
				parts = append(parts, returned(value, own))
			} else {
				parts = append(parts, paidBy(c.sender, value, own))
			}
		}
		return entry("CRDT", fmt.Sprint(sum), reference, parts...), entry("CRDT", fmt.Sprint(sum), reference)
	}
	for range rapid.IntRange(1, 3).Draw(t, "ways") {
		groups := map[string][]realCredit{name: batch}
		names := []string{name}
		if len(batch) == 1 || rapid.Bool().Draw(t, "alone") {
			names = nil
			for _, c := range batch {
				names = append(names, fmt.Sprint("E", c.number))
				groups[names[len(names)-1]] = []realCredit{c}
			}
		}
		for _, reference := range names {
			if !once && rapid.Bool().Draw(t, "summary") {
				details, summary := tell(reference, groups[reference]...)
				entries = append(entries, details, summary)
			} else {
				details, _ := tell(given(reference), groups[reference]...)
				entries = append(entries, details)
			}
		}
		if once {
			break
		}
	}
	return entries
}

func TestEveryWayOfReportingASetOfCreditsBooksEachOnce(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	rapid.Check(t, func(r *rapid.T) {
		forgetCredits(t, b)
		k, careful := newTaker(b), rapid.Bool().Draw(r, "careful")
		var truth, entries, daily []string
		for n := range rapid.IntRange(1, 2).Draw(r, "batches") {
			var batch []realCredit
			for range rapid.IntRange(1, 3).Draw(r, "credits") {
				c := realCredit{len(truth), rapid.IntRange(1, 3).Draw(r, "euros"), rapid.SampledFrom([]string{"Ada", "Bo", ""}).Draw(r, "sender")}
				batch, truth = append(batch, c), append(truth, c.String())
			}
			entries = append(entries, reportsOf(r, fmt.Sprint("B", n), batch, careful, false)...)
			daily = append(daily, reportsOf(r, fmt.Sprint("B", n), batch, careful, true)...)
		}
		for i, e := range entries {
			entries[i] = camt054(fmt.Sprint(i), e)
		}
		// The day's statement has every credit once, and may be all that the bank sends.
		switch rapid.SampledFrom([]string{"none", "too", "too", "alone"}).Draw(r, "statement") {
		case "too":
			entries = append(entries, camt053("s", daily...))
		case "alone":
			entries = []string{camt053("s", daily...)}
		}
		for i, file := range rapid.Permutation(entries).Draw(r, "order") {
			require.NoError(r, os.WriteFile(b.path(fmt.Sprintf("%02d.xml", i)), []byte(file), 0o600))
		}
		var servers sync.WaitGroup
		for range rapid.IntRange(1, 2).Draw(r, "servers") {
			inbox := b.Inbox
			servers.Go(func() {
				for range 4 {
					_ = inbox.Poll(t.Context(), b.now)
				}
			})
		}
		servers.Wait()
		require.NoFileExists(r, b.path(fmt.Sprintf("%02d.xml", len(entries)-1)))

		booked, asked := k.standing()
		missing := slices.Clone(truth)
		for _, words := range booked {
			at := slices.Index(missing, words)
			require.GreaterOrEqual(r, at, 0, "%s is booked too often: %v for %v", words, booked, truth)
			missing = slices.Delete(missing, at, at+1)
		}
		for _, words := range asked {
			if at := slices.Index(missing, words); at >= 0 {
				missing = slices.Delete(missing, at, at+1)
			}
		}
		require.Empty(r, missing, "lost: booked %v and asked %v for %v", booked, asked, truth)
		for id, e := range k.events {
			if rival, doubted := k.events[e.Resembles]; careful && doubted && !k.takenBack[id] {
				require.True(r, k.takenBack[rival.ID], "references leave no doubt, but about a bare sum")
			}
		}
	})
	assert.Empty(t, b.notes())
}

func TestWhatTheReleaseBookedIsNotBookedAgain(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	k := newTaker(b)
	const day = "2026-03-01"
	// These are the release's ids.
	named, summary, back := digest(day, "E", "1"), digest(day, "S", "1"), digest(day, "R", "1")
	unnamed := digest(digest(day, "4.00 EUR", "", "Bo", "acme/eur"), "1")
	payIn := func(id, sender string, cents int64) *pb.Status {
		return payins.New(&pb.PayIn{Rail: "bank", TransferId: id, Amount: euros(cents).Proto(), Sender: &pb.Party{Name: sender}}, process.Rules{})
	}
	for _, s := range []*pb.Status{
		payIn(named, "Ada", 500), payIn(unnamed, "Bo", 400), payIn(summary, "", 300),
		returns.New(&pb.Status{Org: "acme", Reference: ours}, back, euros(700).Proto(), ""),
	} {
		require.NoError(t, b.DB.Write(t.Context(), func(tx store.Tx) error { _, err := tx.Claim(t.Context(), s); return err }))
	}
	require.NoError(t, b.DB.Exec(t.Context(), `INSERT INTO file_credits VALUES ('bank', $1, $2)`, unnamed, digest("n", "0001-01-01 00:00:00 +0000 UTC")))

	twin := entry("CRDT", "4", "", paidBy("Bo", "4", ""))
	for range 2 {
		b.send(camt054("n", entry("CRDT", "5", "E", paidBy("Ada", "5", "T")), twin, entry("CRDT", "7", "R", returned("7", ""))))
	}
	assert.Empty(t, k.events)

	k.events[summary] = Event{}
	b.send(camt054("m", twin, entry("CRDT", "3", "S", paidBy("Cy", "1", "T1"), paidBy("Cy", "2", "T2"))))
	booked, asked := k.standing()
	assert.ElementsMatch(t, []string{"1 Cy", "2 Cy"}, booked)
	assert.Equal(t, []string{"4 Bo"}, asked)
}
