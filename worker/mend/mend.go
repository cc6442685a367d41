package mend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// Options say how far Run goes. With none it only compares.
type Options struct {
	// By is who mends the stores.
	By string
	// Force lets sends go on although something could not be mended.
	Force bool
}

// Run compares the stores and, if asked, mends them. It needs a worker, which reads the histories.
// If it is interrupted, it can be run again.
func Run(ctx context.Context, c config.Config, db *store.DB, temporal *temporalclient.Client, o Options) (Report, error) {
	s, report := stores{db: db, temporal: temporal, config: c}, Report{Differences: []Difference{}, Unmended: []string{}}
	// What the list lacks would be left unmended.
	if err := temporal.AwaitList(ctx); err != nil {
		return Report{}, err
	}
	stop := temporal.Survey(ctx, db)
	if !errors.Is(stop, store.ErrStopped) {
		return report, stop
	}
	report.Stop = stop.Error()
	mark, errMark := db.Mark(ctx)
	retention, errRetention := temporal.Retention(ctx)
	var errStop error
	s.stop, errStop = db.StopInForce(ctx)
	if err := errors.Join(errMark, errRetention, errStop); err != nil {
		return report, err
	}
	if forgotten := time.Now().Add(-retention); mark.Number > 0 && mark.SetAt.Before(forgotten) {
		report.Unmended = append(report.Unmended, fmt.Sprintf("Temporal has forgotten whatever ended between %s and %s",
			mark.SetAt.UTC().Format(time.RFC3339), forgotten.UTC().Format(time.RFC3339)))
	}

	subjects, err := s.subjects(ctx, mark.SetAt.Add(-margin))
	var lacking bool
	if err == nil {
		lacking, err = s.findBatchFiles(ctx, subjects)
	}
	// The ledger keeps its refusals, so nothing is tried while a batch's movements are missing before it.
	if err == nil && o.By != "" && (!lacking || o.Force) {
		err = s.mend(ctx, subjects, o)
	}
	report.Unmended = append(report.Unmended, s.filesToReadAgain(subjects, mark)...)
	if report.add(subjects); err != nil || o.By == "" || len(report.Unmended) > 0 && !o.Force {
		return report, err
	}
	report.Lifted = true
	return report, temporal.Resume(ctx, db, o.By, report.String())
}

func (s stores) mend(ctx context.Context, subjects []*subject, o Options) error {
	detail := s.stop.Cause
	if o.Force {
		detail = "with --force: " + detail
	}
	if err := s.db.BeginMend(ctx, o.By, detail); err != nil {
		return err
	}
	return errors.Join(s.mendDatabase(ctx, subjects, o.Force), s.mendTemporal(ctx, subjects))
}

// mendDatabase does again, in their first order, the writes of every workflow that is not behind its record.
// Those that the database has change nothing.
func (s stores) mendDatabase(ctx context.Context, subjects []*subject, force bool) error {
	var all []write
	for _, p := range subjects {
		if p.lostItems() {
			w, err := s.batchWrite(p, subjects, force)
			if err != nil {
				return fmt.Errorf("%s: %w", p.name(), err)
			}
			all = append(all, w)
		}
	}
	for _, p := range subjects {
		if p.gap == NoRecord && p.afterBatch.IsZero() {
			if err := s.reclaim(ctx, p); err != nil {
				return err
			}
		}
		if p.live == nil || p.gap == WorkflowBehind || p.lostItems() {
			continue
		}
		writes, err := s.writesOf(p)
		if err != nil {
			p.problem = fmt.Sprintf("%s: %s", temporalclient.ErrUnreadable, err)
		}
		// The record comes last, so one that has ended needs nothing more.
		last := write{of: p, at: cmp.Or(p.afterBatch, p.live.GetStartedAt().AsTime()), do: func(ctx context.Context) error {
			if p.gap == "" || p.problem != "" && !force {
				return nil
			}
			return s.putBack(ctx, p, p.live)
		}}
		// Steps are timed by several clocks, which must not change their order within a process.
		for i := range writes {
			if writes[i].at.Before(last.at) {
				writes[i].at = last.at
			}
			last.at = writes[i].at
		}
		all = append(append(all, writes...), last)
	}
	slices.SortStableFunc(all, func(a, b write) int { return a.at.Compare(b.at) })
	for _, w := range all {
		if err := w.do(ctx); refused(err) {
			if w.of.problem = err.Error(); w.of.lostItems() && !force {
				// What follows may need its items.
				return nil
			}
		} else if err != nil {
			return fmt.Errorf("%s: %w", w.of.name(), err)
		}
	}
	return nil
}

func (s stores) putBack(ctx context.Context, p *subject, status *pb.Status) error {
	return s.db.Write(ctx, func(tx store.Tx) error { return tx.PutBack(ctx, p.stories[len(p.stories)-1].HistoryLength, status) })
}

func (s stores) reclaim(ctx context.Context, p *subject) error {
	if p.record.Status != nil {
		if err := s.db.Unclaim(ctx, p.record.Status); err != nil {
			return err
		}
	}
	first := proto.CloneOf(p.stories[0].Input)
	if b := first.GetBatch(); b != nil {
		// It may have continued as new, and its rows are yet to be stored.
		b.Phase, first.Version = pb.Phase_PHASE_READING, 0
	}
	return s.db.Write(ctx, func(tx store.Tx) error { return tx.Reclaim(ctx, first) })
}

// mendTemporal ends the workflows that are behind, and hands their open processes to an operator.
func (s stores) mendTemporal(ctx context.Context, subjects []*subject) error {
	for _, p := range subjects {
		if p.gap != WorkflowBehind && p.gap != NoWorkflow {
			continue
		}
		if p.workflow.Running {
			if err := s.temporal.Terminate(ctx, p.workflow.ID, "it was restored to before its record"); err != nil {
				return err
			}
		}
		// Otherwise the record is a recovery that the sweep has yet to start.
		if p.record.Started || p.workflow.ID == process.WorkflowID(p.record.Status) {
			if _, err := s.db.Recover(ctx, p.record.Status, transfer.Submitted); err != nil {
				return err
			}
		}
	}
	return nil
}
