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

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

var (
	chaosProcesses = flag.Int("chaos.processes", 110, "how many processes the campaign starts, not counting those that follow from them")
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
	t      *testing.T
	ctx    context.Context
	seed   string
	mix    []errandSort
	limits map[money.Currency]limits
	// midnight begins the sandbox's next day.
	midnight testbed.Midnight

	partner *unreliablePartner
	books   *bankBooks
	bank    *talkativeBank
	houses  []*houseBank
	doors   []door
	faults  map[string]func(*rand.Rand)
	// nextFaults takes faults by their names, and killWorkers is that of the one which leaves no worker alive.
	nextFaults  chan string
	killWorkers string
	temporal    client.Client
	rowHabits   *deck[mishap]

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
		t: t, ctx: t.Context(), seed: cmp.Or(*chaosSeed, "1"), mix: errands, limits: limitsOf(*chaosProcesses), faults: map[string]func(*rand.Rand){},
		promises: promises{incoming: map[string]money.Amount{}, sheets: map[string]sheet{}, terminated: map[string]bool{}},
		midnight: midnightOf(*chaosProcesses), nextFaults: make(chan string), findings: map[invariant][]string{},
		books: &bankBooks{transfers: map[process.Reference][]rail.Answer{}, deposits: map[money.Amount]*deposit{}},
	}
	c.partner, c.bank, c.rowHabits = newUnreliablePartner(c), newTalkativeBank(c), deckOf(c.dice("rows"), rowHabits)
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
	began, done := time.Now(), make(chan struct{})
	go c.dispatch(processes, faults, done)
	c.injectFaults(done)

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
		c.checkControls(a)
		c.checkHits(a)
		c.checkBatches(a)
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

// injectFaults runs them one at a time, until the errands are done.
func (c *campaign) injectFaults(done <-chan struct{}) {
	for dice := c.dice("lengths"); ; {
		select {
		case name := <-c.nextFaults:
			c.faults[name](dice)
			c.injected.add(name)
		case <-done:
			return
		}
	}
}

// dispatch runs the errands. Faults fall due by their count, not by the clock, which spreads them
// over the whole run on any machine.
func (c *campaign) dispatch(processes, faults int, done chan<- struct{}) {
	defer close(done)
	var clients errgroup.Group
	var patient sync.WaitGroup
	defer patient.Wait()
	clients.SetLimit(min(chaosClients, max(1, processes/4)))
	shares := map[int]int{}
	for i, sort := range c.mix {
		shares[i] = sort.share
	}
	next, nextFault := newDeck(c.dice("errands"), shares), deckOf(c.dice("faults"), c.faults)
	for i, injected := 0, 0; i < processes && c.ctx.Err() == nil; i++ {
		id, run := fmt.Sprint("p", i), c.mix[next.draw()].run
		clients.Go(func() error {
			run(&errand{campaign: c, Rand: c.dice(id), id: id, number: i})
			return nil
		})
		if id := fmt.Sprint("s", i); i%10 == 0 && i < processes/3 {
			patient.Go(func() { scheduledErrands[i/10%len(scheduledErrands)](&errand{campaign: c, Rand: c.dice(id), id: id}) })
		}
		for ; injected < (i+1)*faults/processes; injected++ {
			select {
			case c.nextFaults <- nextFault.draw():
			case <-c.ctx.Done():
			}
		}
	}
	_ = clients.Wait()
}

func endingOf(s *pb.Status) string {
	ending := process.TraitsOf(s).Word + " " + process.Word(s.GetState())
	if s.GetInBatch() != nil {
		ending = "row's " + ending
	}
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
		if endings.add(endingOf(s)); process.Reached(s, process.Stage{Wait: pb.Wait_WAIT_SCHEDULE}) {
			c.mishaps.add(process.TraitsOf(s).Word + " that waited for its day")
		}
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
