// Package workflows holds each kind of process, one to a file, and the mechanism that they share:
// run.go keeps the status and the record, step.go runs steps, wait.go takes decisions, book.go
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

// Register adds every kind's workflow.
func Register(r Registry) {
	named := func(kind pb.Kind) workflow.RegisterOptions {
		return workflow.RegisterOptions{Name: process.WorkflowName(kind)}
	}
	r.RegisterWorkflowWithOptions(Payment, named(pb.Kind_KIND_PAYMENT))
	r.RegisterWorkflowWithOptions(Onboarding, named(pb.Kind_KIND_ONBOARDING))
	r.RegisterWorkflowWithOptions(Case, named(pb.Kind_KIND_CASE))
	r.RegisterWorkflowWithOptions(PayIn, named(pb.Kind_KIND_PAY_IN))
	r.RegisterWorkflowWithOptions(Return, named(pb.Kind_KIND_RETURN))
	r.RegisterWorkflowWithOptions(Reconciliation, named(pb.Kind_KIND_RECONCILIATION))
	r.RegisterWorkflowWithOptions(Watcher, named(pb.Kind_KIND_WATCHER))
	r.RegisterWorkflowWithOptions(Tick, workflow.RegisterOptions{Name: process.TickWorkflow})
	r.RegisterWorkflowWithOptions(func(workflow.Context) error { return nil }, workflow.RegisterOptions{Name: process.PingWorkflow})
}

// These only name activities. The worker registers the real ones.
var (
	books     *activities.Ledger
	express   *activities.Express
	rails     *activities.Rails
	records   *activities.Records
	watching  *activities.Watching
	reports   *activities.Reports
	screener  *activities.Screening
	verifiers *activities.Identity
)
