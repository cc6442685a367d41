package filerail

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// sending is an outbox with a clock of its own, and the bank's agent.
type sending struct {
	*Outbox
	t     testing.TB
	clock time.Time
	// hindered has a cause or an error for each reference that must not go.
	hindered sync.Map
	// taken has every file that the agent has taken, by its name.
	taken map[string]string
}

const testWindow = 10 * time.Minute

// tuesday is 09:00 in Berlin.
var tuesday = time.Date(2027, 1, 12, 8, 0, 0, 0, time.UTC)

func newSending(tb testing.TB, window time.Duration, changes ...func(*config.Files)) *sending {
	tb.Helper()
	c := folders(tb)
	c.Window = window
	for _, change := range changes {
		change(&c)
	}
	s := &sending{t: tb, clock: tuesday, taken: map[string]string{}}
	s.open(storetest.Open(tb), c)
	return s
}

func asNACHA(c *config.Files) {
	c.Format, c.Debtor = config.NACHA, config.Debtor{Name: "Acme", RoutingNumber: "021000021", AccountNumber: "123456789", ID: "1234567890"}
}

func (s *sending) open(db *store.DB, c config.Files) {
	var err error
	s.Outbox, err = New(db, scheme.Bank{Name: "bank", AnyCurrency: true, Schemes: scheme.All}, c, slog.New(slog.DiscardHandler))
	require.NoError(s.t, err)
	s.now = func() time.Time { return s.clock }
	s.hindrances = func(_ context.Context, _ *store.DB, references []process.Reference) (map[process.Reference]string, error) {
		causes := map[process.Reference]string{}
		for _, reference := range references {
			switch found, _ := s.hindered.Load(reference); found := found.(type) {
			case string:
				causes[reference] = found
			case error:
				return nil, found
			}
		}
		return causes, nil
	}
}

func nthReference(n int) process.Reference {
	return process.Reference(fmt.Sprintf("SL%013d%013d", n, 0))
}

// order has no scheme, as the release's have none.
func (s *sending) order(n int) rail.Transfer {
	t := oneTransfer
	if t.Reference = nthReference(n); s.files.Format == config.NACHA {
		t.Amount, t.Beneficiary = money.Amount{Minor: 100, Currency: "USD"}, rail.Beneficiary{Name: "Ada", RoutingNumber: "011000015", AccountNumber: "1234"}
	}
	return t
}

func (s *sending) sendOrder(t rail.Transfer) rail.Answer {
	s.t.Helper()
	answer, err := s.Send(s.t.Context(), t)
	require.NoError(s.t, err)
	return answer
}

func (s *sending) send(numbers ...int) {
	s.t.Helper()
	for _, n := range numbers {
		s.sendOrder(s.order(n))
	}
}

func (s *sending) state(n int) rail.State {
	s.t.Helper()
	answer, err := s.LookUp(s.t.Context(), nthReference(n))
	require.NoError(s.t, err)
	return answer.State
}

func (s *sending) recall(n int) rail.State {
	s.t.Helper()
	answer, err := s.Recall(s.t.Context(), nthReference(n))
	require.NoError(s.t, err)
	return answer.State
}

// after lets time pass, and a worker do what is due.
func (s *sending) after(d time.Duration) {
	s.t.Helper()
	s.clock = s.clock.Add(d)
	require.NoError(s.t, s.round(s.t.Context()))
}

// collect empties the outbox, and returns the new files' contents.
func (s *sending) collect() (contents []string) {
	s.t.Helper()
	entries, err := os.ReadDir(s.files.Outbox)
	require.NoError(s.t, err)
	for _, entry := range entries {
		path := filepath.Join(s.files.Outbox, entry.Name())
		content, err := os.ReadFile(path)
		require.NoError(s.t, err)
		require.NoError(s.t, os.Remove(path))
		require.NotContains(s.t, s.taken, entry.Name())
		s.taken[entry.Name()], contents = string(content), append(contents, string(content))
	}
	return contents
}

var paidPattern = regexp.MustCompile(`(?m)(?:<EndToEndId>|^6.{38})SL(\d{13})`)

// paid lists the number of each transfer that the bank has been given, as often as it has.
func (s *sending) paid() (numbers []int) {
	s.t.Helper()
	s.collect()
	for _, content := range s.taken {
		for _, match := range paidPattern.FindAllStringSubmatch(content, -1) {
			n, err := strconv.Atoi(match[1])
			require.NoError(s.t, err)
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func (s *sending) faults() []Fault {
	s.t.Helper()
	faults, err := Faults(s.t.Context(), s.db)
	require.NoError(s.t, err)
	return faults
}

// away moves a folder until back is called.
func (s *sending) away(folder string) (back func()) {
	require.NoError(s.t, os.Rename(folder, folder+".away"))
	return func() { require.NoError(s.t, os.Rename(folder+".away", folder)) }
}

// backUp copies the outbox's tables. restore may be called many times.
func (s *sending) backUp() (restore func()) {
	name := strings.ToLower(rand.Text())
	each := func(statements ...string) {
		for _, table := range []string{"file_drafts", "file_seals", "file_counters"} {
			for _, statement := range statements {
				require.NoError(s.t, s.db.Exec(s.t.Context(), strings.NewReplacer("LIVE", table, "COPY", table+name).Replace(statement)))
			}
		}
	}
	each(`CREATE TABLE COPY AS SELECT * FROM LIVE`)
	return func() { each(`DELETE FROM LIVE`, `INSERT INTO LIVE SELECT * FROM COPY`) }
}

// steps are those of a worker that seals all that waits. It may die, or stall, after any, and knows only what it has read.
func (s *sending) steps() []func() error {
	ctx := s.t.Context()
	var file sealedFile
	var parcels []parcel
	return []func() error{
		func() error {
			waiting, err := s.waiting(ctx, mostTransfers)
			if err == nil {
				file.seal, err = s.seal(ctx, waiting)
			}
			if err == nil {
				file, err = s.sealedFile(ctx, file.seal)
			}
			if err == nil {
				parcels, err = s.parcelsOf(ctx, file)
			}
			return err
		},
		func() (err error) { file.draft, err = s.writeDraft(ctx, file, parcels); return err },
		func() error { return s.drafts.claim(file.draft, parcels[:1]) },
		func() error { return s.remember(file, parcels) },
		func() error { return os.Rename(s.drafts.body(file.draft), s.inOutbox(file.id)) },
		func() error { _, err := s.drafts.fate(file.draft); return err },
		func() error { _, err := s.conclude(ctx, file.seal); return err },
	}
}

// stepsBeforeRename leave a file that is ready to go.
const stepsBeforeRename = 4

func (s *sending) take(steps []func() error) {
	s.t.Helper()
	for _, step := range steps {
		require.NoError(s.t, step())
	}
}
