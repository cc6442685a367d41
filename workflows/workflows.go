// Package workflows holds each kind of process, one to a file, and the mechanism that they share:
// run.go keeps the status and the record, step.go runs steps, wait.go takes decisions, money.go
// moves money, and screen.go screens names.
//
// All of it is workflow code. It must make the same choices whenever its history is replayed.
package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Registry is a worker, a replayer or a test environment.
type Registry interface {
	RegisterWorkflowWithOptions(w any, options workflow.RegisterOptions)
}

// Workflow runs one process from its first status.
type Workflow = func(workflow.Context, *pb.Status) error

var byName = map[string]Workflow{}

// Define gives a kind its workflow.
func Define(kind process.Kind, w Workflow) { byName[kind.Traits().Workflow] = w }

// Register adds every kind's workflow.
func Register(r Registry) {
	for _, kind := range process.Kinds() {
		name := kind.Traits().Workflow
		if byName[name] == nil {
			panic("the kind " + name + " has no workflow")
		}
		r.RegisterWorkflowWithOptions(byName[name], workflow.RegisterOptions{Name: name})
	}
	r.RegisterWorkflowWithOptions(Tick, workflow.RegisterOptions{Name: process.TickWorkflow})
	r.RegisterWorkflowWithOptions(func(workflow.Context) error { return nil }, workflow.RegisterOptions{Name: process.PingWorkflow})
}

// These only name activities. The worker registers the real ones.
var (
	ledgerSteps *activities.Ledger
	batchSteps  *activities.Batches
	customs     *activities.Custom
	express     *activities.Express
	limitSteps  *activities.Limits
	rails       *activities.Rails
	records     *activities.Records
	watching    *activities.Watching
	reports     *activities.Reports
	screener    *activities.Screening
	verifiers   *activities.Identity
)
