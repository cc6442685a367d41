package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"go.temporal.io/sdk/log"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/errgroup"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/workflows"
)

// Divergence is an open process that this program's workflows could not carry on.
type Divergence struct {
	// Process is ORG/ID.
	Process string `json:"process"`
	Cause   string `json:"cause"`
}

// ReplayReport is the result of Replay.
type ReplayReport struct {
	Replayed int          `json:"replayed"`
	Diverged []Divergence `json:"diverged"`
	// Damaged names the records that could not be read, whose processes were not replayed.
	Damaged []string `json:"damaged,omitempty"`
}

// Replay runs the history of every open process against this program's workflows. No step is run.
func Replay(ctx context.Context, db *store.DB, temporal *temporalclient.Client) (ReplayReport, error) {
	var mu sync.Mutex
	report := ReplayReport{Diverged: []Divergence{}}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	err := db.EachOpen(ctx, func(record store.Entry) {
		if record.Damage != nil {
			report.Damaged = append(report.Damaged, record.Damage.Error())
			return
		}
		group.Go(func() error {
			history, err := temporal.History(ctx, record.Status)
			// The SDK cannot replay a history in which no workflow task has begun, and no code has chosen anything yet.
			if errors.Is(err, temporalclient.ErrGone) || err == nil && len(history.GetEvents()) < 3 {
				return nil
			} else if err != nil {
				return err
			}
			replayer, err := sdk.NewWorkflowReplayerWithOptions(sdk.WorkflowReplayerOptions{
				DataConverter: temporal.ForWorkflows.Data, FailureConverter: temporal.ForWorkflows.Failure,
			})
			if err != nil {
				return err
			}
			workflows.Register(replayer)
			diverged := replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(telemetry.Quiet().Log), history,
				sdk.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: process.WorkflowID(record.Status)}})

			mu.Lock()
			defer mu.Unlock()
			if report.Replayed++; diverged != nil {
				report.Diverged = append(report.Diverged, Divergence{record.GetOrg() + "/" + record.GetId(), temporalclient.Diagnose(diverged.Error())})
			}
			return nil
		})
	})
	err = cmp.Or(group.Wait(), err)
	slices.SortFunc(report.Diverged, func(a, b Divergence) int { return cmp.Compare(a.Process, b.Process) })
	return report, err
}
