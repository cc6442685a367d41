package rescreen

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// list gives the version of each listed name's entry. It fails on the name that it refuses.
type list struct {
	entries map[string]string
	refuses string
	calls   atomic.Int32
}

func listOf(entries map[string]string) *list { return &list{entries: entries} }

func (l *list) Screen(_ context.Context, texts []process.Screenable) (screening.Result, error) {
	result := screening.Result{ListVersion: fmt.Sprint(l.entries)}
	l.calls.Add(int32(min(1, len(texts))))
	for i, text := range texts {
		if text.Text == l.refuses {
			return screening.Result{}, errors.New("refused")
		} else if version, listed := l.entries[text.Text]; listed {
			result.Hits = append(result.Hits, screening.Hit{Text: i, ID: text.Text, Name: text.Text, EntryVersion: version})
		}
	}
	return result, nil
}

type site struct {
	testing.TB
	db *store.DB
	// ahead is how far the workers' clock is.
	ahead time.Duration
}

func newSite(t testing.TB) *site {
	t.Helper()
	return &site{TB: t, db: storetest.Open(t), ahead: 2 * claimLag}
}

func (s *site) worker(lists screening.Screener, countries ...string) *Rescreener {
	c := config.Config{Screening: config.Screening{SanctionsDir: "local", Countries: countries}}
	r := New(s.db, lists, c, slog.New(slog.DiscardHandler))
	r.now = func() time.Time { return time.Now().Add(s.ahead) }
	return r
}

func application(id, holder string, owners ...string) *pb.Status {
	o := &pb.Onboarding{Account: id, Currency: "GBP", Holder: &pb.Party{Name: holder, Country: "GB"}}
	for _, name := range owners {
		o.Owners = append(o.Owners, &pb.Party{Name: name})
	}
	return process.Begin(&pb.Status{Org: "acme", Id: id, Kind: pb.Kind_KIND_ONBOARDING, Process: &pb.Status_Onboarding{Onboarding: o}})
}

func (s *site) put(state pb.State, all ...*pb.Status) {
	require.NoError(s, s.db.Write(s.Context(), func(tx store.Tx) error {
		for _, status := range all {
			if status.State = state; state != pb.State_STATE_WAITING {
				status.EndedAt = status.GetStartedAt()
			}
			_, err := tx.Claim(s.Context(), status)
			if err := errors.Join(err, tx.Save(s.Context(), 1, status)); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (s *site) open(all ...*pb.Status) { s.put(pb.State_STATE_COMPLETED, all...) }

// cases lets a new worker catch up, and gives each case so far as its account and hits.
func (s *site) cases(lists screening.Screener, countries ...string) (all []string) {
	require.NoError(s, s.worker(lists, countries...).catchUp(s.Context()))
	entries, err := s.db.List(s.Context(), store.Filter{Kinds: []pb.Kind{pb.Kind_KIND_CASE}, WithHidden: true}, 100)
	require.NoError(s, err)
	for _, e := range entries {
		words := []string{e.GetCase().GetAccount()}
		for _, hit := range e.GetCase().GetHits() {
			words = append(words, hit.GetId()+hit.GetEntryVersion())
		}
		all = append(all, strings.Join(words, " "))
	}
	return all
}

func TestANewHitOpensOneCaseForEachAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.open(application("a", "Ann", "Bob"), application("b", "Cy", "Bob"), application("c", "Di"))
	s.put(pb.State_STATE_REJECTED, application("never-opened", "Ann"))
	assert.Empty(t, s.cases(listOf(nil)))

	changed := listOf(map[string]string{"Ann": "1", "Bob": "1"})
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() { assert.NoError(t, s.worker(changed).catchUp(t.Context())) })
	}
	workers.Wait()
	want := []string{"a Ann1 Bob1", "b Bob1"}
	assert.ElementsMatch(t, want, s.cases(changed))
	assert.EqualValues(t, 3, changed.calls.Load(), "each account once, among all workers and after a restart")

	assert.ElementsMatch(t, want, s.cases(listOf(map[string]string{"Ann": "1", "Bob": "1", "Zed": "1"})))
	assert.ElementsMatch(t, append(want, "a Ann2"), s.cases(listOf(map[string]string{"Ann": "2", "Bob": "1"})))
}

func TestANewCountryIsAChange(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.open(application("a", "Ann"))
	assert.Empty(t, s.cases(listOf(nil), "CU"))
	assert.Equal(t, []string{"a country:GBGB"}, s.cases(listOf(nil), "CU", "GB"))
}

func TestAnOnboardingUnderWayIsScreenedOnceItsAccountIsOpen(t *testing.T) {
	t.Parallel()
	s, slow, changed := newSite(t), application("slow", "Ann"), listOf(map[string]string{"Ann": "1"})
	s.put(pb.State_STATE_WAITING, slow)
	assert.Empty(t, s.cases(changed))
	s.open(slow)
	assert.Equal(t, []string{"slow Ann1"}, s.cases(changed))
	assert.EqualValues(t, 1, changed.calls.Load())
}

func TestAListThatComesBackMeetsThoseWhoJoinedMeanwhile(t *testing.T) {
	t.Parallel()
	s, first := newSite(t), listOf(map[string]string{"Ann": "1"})
	assert.Empty(t, s.cases(first))
	s.open(application("a", "Ann"))
	assert.Empty(t, s.cases(listOf(nil)))
	assert.Equal(t, []string{"a Ann1"}, s.cases(first))
}

func TestWhatWasJudgedComesBackOnlyIfItsEntryChanges(t *testing.T) {
	t.Parallel()
	s, released, recent := newSite(t), application("released", "Ann"), application("recent", "Bob")
	released.GetOnboarding().Hits = []*pb.Hit{{Id: "Ann", Screened: "Ann", Name: "another alias"}}
	recent.GetOnboarding().Hits = []*pb.Hit{{Id: "Bob", Screened: "Bob", Name: "Bob", EntryVersion: "1"}}
	s.open(released, recent, application("cleared", "Cy"))
	require.NoError(t, s.db.Write(t.Context(), func(tx store.Tx) error {
		return compliance.Judged(t.Context(), tx, "acme", "elsewhere", compliance.Payee{}, []*pb.Hit{{Id: "Cy", Screened: "Cy", EntryVersion: "1"}},
			&pb.Decision{Verdict: process.Approve, Comment: "another person"})
	}))
	assert.Empty(t, s.cases(listOf(map[string]string{"Ann": "1", "Bob": "1", "Cy": "1"})))
	assert.Empty(t, s.cases(listOf(map[string]string{"Ann": "1", "Bob": "1", "Cy": "1", "Zed": "1"})))
	assert.ElementsMatch(t, []string{"released Ann2", "recent Bob2", "cleared Cy2"}, s.cases(listOf(map[string]string{"Ann": "2", "Bob": "2", "Cy": "2"})))
}

func TestACrashedWorkersTurnLapses(t *testing.T) {
	t.Parallel()
	s, changed := newSite(t), listOf(map[string]string{"Ann": "1"})
	s.open(application("a", "Ann"))
	crashed := s.worker(changed)
	p, err := crashed.passOf(t.Context(), fmt.Sprint(changed.entries), "")
	require.NoError(t, err)
	_, err = crashed.lease(t.Context(), p)
	require.NoError(t, err)
	assert.Empty(t, s.cases(changed))
	s.ahead += turnLease
	assert.Equal(t, []string{"a Ann1"}, s.cases(changed))
}

func TestAFailureRestsThePartnerAndHoldsUpNobodyElse(t *testing.T) {
	t.Parallel()
	s, changed := newSite(t), &list{entries: map[string]string{"Ann": "1", "Bob": "1"}, refuses: "Ann"}
	s.open(application("a", "Ann"))
	s.open(application("b", "Bob"))
	require.Error(t, s.worker(changed).catchUp(t.Context()))
	calls := changed.calls.Load()
	s.cases(changed)
	assert.Equal(t, calls, changed.calls.Load())

	s.ahead += restAfterFailure
	assert.Equal(t, []string{"b Bob1"}, s.cases(changed))
	s.ahead, changed.refuses = s.ahead+restAfterFailure, ""
	assert.ElementsMatch(t, []string{"a Ann1", "b Bob1"}, s.cases(changed))
}
