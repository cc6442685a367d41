package chaos

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"hash/crc64"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

var (
	chaosProcesses = flag.Int("chaos.processes", 100, "how many processes the campaign starts, not counting those that follow from them")
	chaosFaults    = flag.Int("chaos.faults", 0, "how many faults it injects; 0 is one of each sort")
	chaosSeed      = flag.String("chaos.seed", "", "any text: it chooses the processes and the faults (default 1)")
)

const chaosClients = 48

func TestChaosOnPostgres(t *testing.T) {
	c := newCampaign(t)
	c.onPostgres(testbed.SluicePath(t))
	c.run(*chaosProcesses, c.faultsAskedFor())
	c.requireNothingFound()
}

func TestChaosOnTheEmbeddedStack(t *testing.T) {
	c := newCampaign(t)
	c.onEmbeddedStack(testbed.SluicePath(t))
	c.run(*chaosProcesses, c.faultsAskedFor())
	c.requireNothingFound()
}

// campaign is one run of processes and faults, and what it found.
type campaign struct {
	t    *testing.T
	ctx  context.Context
	seed string
	mix  []errandSort

	partner *unreliablePartner
	books   *bankBooks
	bank    *talkativeBank
	houses  []*houseBank
	doors   []door
	faults  map[string]func(*rand.Rand)

	maker                          person
	approvers, analysts, operators [2]person

	promises          promises
	injected, mishaps tally
	underWay          atomic.Int64

	mu       sync.Mutex
	findings map[invariant][]string
}

func newCampaign(t *testing.T) *campaign {
	t.Helper()
	c := &campaign{
		t: t, ctx: t.Context(), seed: cmp.Or(*chaosSeed, "1"), mix: errands, faults: map[string]func(*rand.Rand){},
		promises: promises{incoming: map[string]money.Amount{}}, findings: map[invariant][]string{},
		books: &bankBooks{transfers: map[process.Reference][]rail.Answer{}, deposits: map[money.Amount]*deposit{}},
	}
	c.partner, c.bank = newUnreliablePartner(c), newTalkativeBank(c)
	c.openHouseBanks()
	return c
}

// dice gives each purpose a stream of its own, so that timing does not change what the seed chooses.
func (c *campaign) dice(purpose string) *rand.Rand {
	table := crc64.MakeTable(crc64.ECMA)
	return rand.New(rand.NewPCG(crc64.Checksum([]byte(c.seed), table), crc64.Checksum([]byte(purpose), table)))
}

func (c *campaign) found(broken invariant, format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.findings[broken] = append(c.findings[broken], fmt.Sprintf(format, args...))
}

func (c *campaign) faultsAskedFor() int { return cmp.Or(*chaosFaults, len(c.faults)) }

func (c *campaign) run(processes, faults int) {
	began, due := time.Now(), make(chan struct{})
	go c.dispatch(processes, faults, due)
	next, dice := deckOf(c.dice("faults"), c.faults), c.dice("lengths")
	for range due {
		name := next.draw()
		c.faults[name](dice)
		c.injected.add(name)
	}

	a := c.awaitRest()
	// A pay-in can wait as a possible duplicate, for compliance, and for an account.
	for round := 0; round < 3 && c.clearTheDesk(a); round++ {
		a = c.awaitRest()
	}
	accounts := append(c.accounts("demo"), c.accounts("platform")...)
	entries := c.checkLedger(accounts)
	c.promises.locked(func() {
		c.checkStarts(a)
		c.checkDecisions(a)
		c.checkObeyed(a)
		c.checkHits(a)
		c.checkBlocked(a, accounts)
		c.checkTransfers(a, entries)
		c.checkBooks(a, accounts, entries)
		c.checkDeposits(a, entries)
		c.checkBankAccounts(a, accounts, entries)
		c.checkStatements(a)
		c.checkHousePayments(a)
		c.checkHolds(a, accounts, entries)
		c.report(a, time.Since(began))
	})
}

// dispatch runs the errands. Faults fall due by their count, not by the clock, which spreads them
// over the whole run on any machine.
func (c *campaign) dispatch(processes, faults int, due chan<- struct{}) {
	defer close(due)
	var clients errgroup.Group
	clients.SetLimit(min(chaosClients, max(1, processes/4)))
	shares := map[int]int{}
	for i, sort := range c.mix {
		shares[i] = sort.share
	}
	next := newDeck(c.dice("errands"), shares)
	for i, injected := 0, 0; i < processes && c.ctx.Err() == nil; i++ {
		id, run := fmt.Sprint("p", i), c.mix[next.draw()].run
		clients.Go(func() error {
			run(&errand{campaign: c, Rand: c.dice(id), id: id, number: i})
			return nil
		})
		for ; injected < (i+1)*faults/processes; injected++ {
			select {
			case due <- struct{}{}:
			case <-c.ctx.Done():
			}
		}
	}
	_ = clients.Wait()
}

func endingOf(s *pb.Status) string {
	ending := process.TraitsOf(s).Word + " " + process.Word(s.GetState())
	if s.GetReason() != pb.Reason_REASON_UNSPECIFIED {
		return ending + ": " + process.Word(s.GetReason())
	} else if s.GetWait() != nil {
		return ending + ": " + process.Word(s.GetWait().GetKind())
	}
	return ending
}

func (c *campaign) report(a aftermath, took time.Duration) {
	var endings, decisions tally
	for _, s := range a.processes {
		endings.add(endingOf(s))
		for _, d := range s.GetDecisions() {
			decisions.add(process.Word(d.GetOutcome()))
		}
	}
	c.t.Logf("seed %s, %s, %d transfers at the partners\nprocesses: %s\ndecisions: %s\nfaults: %s\nmistreated messages: %s",
		c.seed, took.Round(time.Second), len(a.transfers), &endings, &decisions, &c.injected, &c.mishaps)
}

// verdict lists the checks that fired, each with its first findings.
func (c *campaign) verdict() (text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, broken := range slices.Sorted(maps.Keys(c.findings)) {
		all := c.findings[broken]
		text += fmt.Sprintf("\nNOT TRUE, %d times: %s\n  %s", len(all), broken, strings.Join(all[:min(len(all), 5)], "\n  "))
	}
	return text
}

func (c *campaign) requireNothingFound() {
	if text := c.verdict(); text != "" {
		c.t.Fatalf("with -chaos.seed=%s:%s", c.seed, text)
	}
}
