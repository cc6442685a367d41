package bench

import (
	"context"
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// cpuMS is the processor time that these programs and their children have used.
func cpuMS(b *testing.B, pids ...int) (total float64) {
	b.Helper()
	all, err := procfs.AllProcs()
	require.NoError(b, err)
	for _, p := range all {
		// The benchmark's own process is the parent of every contender.
		if stat, err := p.Stat(); err == nil && (slices.Contains(pids, stat.PID) || stat.PPID != os.Getpid() && slices.Contains(pids, stat.PPID)) {
			const msPerTick = 10
			total += msPerTick * float64(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime)
		}
	}
	return total
}

// peakMB is the most memory that a running program has had.
func peakMB(b *testing.B, pid int) float64 {
	b.Helper()
	p, err := procfs.NewProc(pid)
	require.NoError(b, err)
	status, err := p.NewStatus()
	require.NoError(b, err)
	return float64(status.VmHWM) / (1 << 20)
}

func follow(b *testing.B, plan load.Plan, job load.Job) load.Result {
	b.Helper()
	result, err := plan.Run(b.Context(), job)
	require.NoError(b, err)
	return result
}

// alone is the median time of a job that has the system to itself, in milliseconds.
func alone(b *testing.B, count int, job load.Job) float64 {
	b.Helper()
	return testbed.Millis(follow(b, load.Plan{Callers: 1, Count: count}, job).Percentile(50))
}

// contender is one way of making the payment.
type contender struct {
	name string
	// run takes one process to its end, and returns its workflow's id.
	run  func(ctx context.Context, id string) (string, error)
	pids []int
	// temporal is nil for one that has no history there.
	temporal client.Client

	rates, cpus, alones []float64
	workflows           []string
}

// figures are medians over the rounds. The events are a mean, over processes that ran under load.
type figures struct {
	Name      string  `json:"name"`
	PerSecond float64 `json:"perSecond"`
	AloneMS   float64 `json:"aloneMs"`
	CPUMS     float64 `json:"cpuMsEach"`
	Events    float64 `json:"historyEvents"`
}

const callers = 32

var (
	sideRounds  = flag.Int("side.rounds", 5, "how many rounds BenchmarkSideBySide has")
	sideAgainst = flag.String("side.against", "", "the rows that BenchmarkSideBySide has beside sluice, with commas (default all)")
)

func wanted(name string) bool {
	return *sideAgainst == "" || name == "sluice" || slices.Contains(strings.Split(*sideAgainst, ","), name)
}

// race has the contenders take turns, round after round, so that a change in the machine's speed meets them all.
func race(b *testing.B, contenders ...*contender) (all []figures) {
	b.Helper()
	contenders = slices.DeleteFunc(contenders, func(c *contender) bool { return !wanted(c.name) })
	for _, c := range contenders {
		follow(b, load.Plan{Callers: callers, Count: 2 * callers, Duration: time.Second}, c.job)
	}
	for range *sideRounds {
		for _, c := range contenders {
			c.round(b)
		}
	}
	for _, c := range contenders {
		all = append(all, figures{c.name, median(c.rates), median(c.alones), median(c.cpus), c.events(b)})
	}
	return all
}

func (c *contender) job(ctx context.Context, id string) error {
	_, err := c.run(ctx, id)
	return err
}

func (c *contender) round(b *testing.B) {
	b.Helper()
	var mu sync.Mutex
	pids := append(slices.Clone(c.pids), os.Getpid())
	before := cpuMS(b, pids...)
	result := follow(b, load.Plan{Callers: callers, Count: 2 * callers, Duration: 4 * time.Second}, func(ctx context.Context, id string) error {
		workflow, err := c.run(ctx, id)
		mu.Lock()
		defer mu.Unlock()
		c.workflows = append(c.workflows, workflow)
		return err
	})
	// Sluice shows a payment as completed before its workflow has closed, and that work counts too.
	if closing := time.Now(); c.temporal != nil {
		require.NoError(b, c.temporal.GetWorkflow(b.Context(), c.workflows[len(c.workflows)-1], "").Get(b.Context(), nil))
		result.Elapsed += time.Since(closing)
	}
	c.rates = append(c.rates, result.PerSecond())
	c.cpus = append(c.cpus, (cpuMS(b, pids...)-before)/float64(len(result.Times)))
	c.alones = append(c.alones, alone(b, 7, c.job))
}

func (c *contender) events(b *testing.B) (mean float64) {
	b.Helper()
	const sample = 100
	for i := 0; i < sample && c.temporal != nil; i++ {
		described, err := c.temporal.DescribeWorkflow(b.Context(), c.workflows[i*len(c.workflows)/sample], "")
		require.NoError(b, err)
		mean += float64(described.HistoryLength)
	}
	return mean / sample
}
