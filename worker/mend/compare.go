// Package mend brings the database and Temporal together again after one of them was restored.
// For each process, whichever store knows more is right.
package mend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// margin is how far before the database's last mark the search for lost work begins.
const margin = time.Hour

// subject is one process, as both stores have it.
type subject struct {
	key process.Key
	// record has no status if the database has none.
	record store.Record
	// stories are those of its first workflow and of its recoveries, as far as the engine has them.
	stories []temporalclient.Story
	// workflow and live are those of the last story.
	workflow temporalclient.Workflow
	live     *pb.Status

	gap Gap
	// problem is what cannot be mended.
	problem string
	// lostFile is set for a batch whose rows cannot be read again.
	lostFile bool
	// afterBatch is set for an item whose record is put back with its batch, at that time.
	afterBatch time.Time
}

type stores struct {
	db       *store.DB
	temporal *temporalclient.Client
	config   config.Config
	stop     store.Stop
}

// subjects compares every process that is open in either store, or has ended in Temporal since a time.
func (s stores) subjects(ctx context.Context, since time.Time) ([]*subject, error) {
	active, err := s.temporal.ActiveSince(ctx, since)
	if err != nil {
		return nil, err
	}
	byKey := map[process.Key][]temporalclient.Workflow{}
	for _, w := range active {
		key := process.ParseWorkflowID(w.ID)
		byKey[key] = append(byKey[key], w)
	}
	if err := s.db.EachOpen(ctx, func(e store.Entry) {
		key := process.KeyOf(e.Status)
		if e.Damage != nil {
			key = e.Damage.Key
		}
		byKey[key] = slices.Clip(byKey[key])
	}); err != nil {
		return nil, err
	}

	task := progress.Begin(ctx, "Comparing processes")
	defer task.End()
	task.Expect(len(byKey))
	var all []*subject
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for key, listed := range byKey {
		p := &subject{key: key}
		all = append(all, p)
		group.Go(func() error {
			defer task.Add(1)
			err := s.compare(ctx, p, listed)
			_, damaged := errors.AsType[*store.DamageError](err)
			if _, stuck := errors.AsType[temporalclient.QueryFailure](err); damaged || stuck || errors.Is(err, temporalclient.ErrUnreadable) {
				p.gap, p.problem, p.live, err = Unknown, err.Error(), nil, nil
			}
			return err
		})
	}
	err = group.Wait()
	slices.SortFunc(all, func(a, b *subject) int { return cmp.Compare(a.name(), b.name()) })
	return all, err
}

func (p *subject) name() string { return fmt.Sprintf("%s/%s", p.key.Org, p.key.ID) }

func (s stores) compare(ctx context.Context, p *subject, listed []temporalclient.Workflow) (err error) {
	if p.record, err = s.db.Record(ctx, p.key); err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if process.Ended(p.record.Status) && !slices.ContainsFunc(listed, func(w temporalclient.Workflow) bool { return w.Running }) {
		return nil
	}
	if err := s.read(ctx, p, listed); err != nil {
		return err
	}
	switch recorded := p.record.Status; {
	case p.live == nil && p.record.Started && !process.Ended(recorded):
		p.gap = NoWorkflow
	case p.live == nil:
	case recorded == nil || recorded.GetReference() != p.live.GetReference():
		p.gap = NoRecord
	case p.live.GetRecoveries() > recorded.GetRecoveries():
		p.gap = RecordBehind
	case process.Ended(recorded) && (!p.workflow.Running || process.Ended(p.live)):
		// A workflow runs on after its end for as long as it has hits to report.
	case process.Ended(recorded) || p.live.GetRecoveries() < recorded.GetRecoveries() || !process.Continues(p.live, recorded):
		p.gap = WorkflowBehind
	case p.live.GetBatch() != nil && p.cutShort(s.stop.NoticedAt):
		// Such a step changes items without the record, and its version grows while it is held up.
		if p.gap = RecordBehind; strings.HasPrefix(s.stop.Cause, temporalclient.OlderEngine) {
			p.gap = WorkflowBehind
		}
	case p.live.GetVersion() > recorded.GetVersion():
		p.gap = RecordBehind
	}
	return nil
}

// read gets the stories and the live status. The engine's list lags, so the record's own workflow is asked for too.
func (s stores) read(ctx context.Context, p *subject, listed []temporalclient.Workflow) (err error) {
	var ids []string
	if p.record.Status != nil {
		ids = append(ids, process.WorkflowID(p.record.Status))
	}
	for _, w := range listed {
		ids = append(ids, w.ID)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if story, err := s.temporal.Story(ctx, id); err == nil {
			p.stories = append(p.stories, story)
		} else if !errors.Is(err, temporalclient.ErrGone) {
			return err
		}
	}
	if len(p.stories) == 0 {
		return nil
	}
	slices.SortFunc(p.stories, func(a, b temporalclient.Story) int {
		return cmp.Compare(a.Input.GetRecoveries(), b.Input.GetRecoveries())
	})
	last := p.stories[len(p.stories)-1]
	if p.workflow, err = s.temporal.Describe(ctx, process.WorkflowID(last.Input)); err != nil {
		return err
	}
	// A workflow that has not run cannot be asked.
	if p.live = last.Input; last.HistoryLength == 0 {
		return nil
	}
	p.live, err = backoff.Retry(ctx, func() (*pb.Status, error) { return s.temporal.LastStatus(ctx, last.Input) }, backoff.WithMaxTries(4))
	if err != nil {
		return fmt.Errorf("asking a worker about %s: %w", p.name(), err)
	}
	return nil
}
