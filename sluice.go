// Package sluice builds the sluice program with kinds of process of your own. Such a kind gets the API, webhooks,
// the console, the command line, replay and the doctor, and moves money only by starting ordinary payments.
//
// examples/standing-order is a whole one.
package sluice

import (
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/kinds/custom"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
	"github.com/sluice-gateway/sluice/internal/program/cli"
	"github.com/sluice-gateway/sluice/workflows"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Main is the whole sluice program, with some kinds added. It does not return.
func Main(kinds ...Kind) {
	for _, kind := range kinds {
		process.Register(kind.kind)
		workflows.Define(kind.kind, kind.workflow)
	}
	cli.Main()
}

// Kind is a kind of process and its workflow.
type Kind struct {
	kind     process.Kind
	workflow workflows.Workflow
}

// Define makes a kind whose request and state are the protobuf message M.
//
// The workflow is Temporal workflow code: it is run again from its history, and must then do the same. So it takes
// the time from Run.Now, and leaves I/O, randomness and goroutines to the spec's Steps.
func Define[M proto.Message](spec Spec[M], workflow func(*Run[M]) Ending) Kind {
	return Kind{custom.New(spec), workflows.Custom(workflow)}
}

type (
	// Spec says what a kind accepts, and how it is shown. See docs/adding-a-kind.md for its fields.
	Spec[M proto.Message] = custom.Spec[M]
	// Run is a process under way. Its methods are the waits and steps that a workflow is made of.
	Run[M proto.Message] = workflows.Run[M]
	// Problems collects what is wrong with a request.
	Problems = process.Problems
	// Key is the org and the id of a process.
	Key = process.Key
	// Ending is what a workflow returns.
	Ending = process.Ending
)

var (
	// Completed ends a process as asked.
	Completed = process.Completed
	// Stopped is for a workflow to return once a method of Run has returned false. Sluice knows why.
	Stopped = process.Cancelled
	// Continue calls the workflow again with an empty history, so that a process can run for years.
	Continue = workflows.Continue
)

// Final marks a step's error as one that trying again cannot mend.
func Final(err error) error {
	return temporal.NewNonRetryableApplicationError(err.Error(), activities.Unacceptable, nil)
}

// Amount writes money as the console does: 1,250.00 EUR.
func Amount(m *pb.Money) string { return display.Amount(m) }
