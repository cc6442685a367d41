// Package sluice builds the sluice program with kinds of process of your own. Such a kind gets the API, webhooks,
// the console, the command line, replay and the doctor, and moves money only by starting ordinary payments.
//
// A kind is a protobuf message, a [Spec] that checks and shows it, and a workflow made of the methods of [Run].
// Give the last two to [Define], and its result to [Main]. examples/standing-order is a whole one.
//
// The message is both the request and the process's state. Two options of sluice/v1/options.proto mark its fields:
//
//   - (sluice.v1.found) = true is state. Start refuses such a field, and no other may change afterwards.
//   - (sluice.v1.staff_only) = true is emptied for everyone outside the org "platform".
//
// A request may take 32 KiB, and the message with its state 64 KiB.
package sluice

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/custom"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
	"github.com/sluice-gateway/sluice/internal/program/cli"
	"github.com/sluice-gateway/sluice/workflows"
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

// Define makes a kind whose request and state are the protobuf message M. It panics if the spec lacks something.
//
// The workflow is run again from its history, and must then do the same. So it takes the time from [Run.Now], and
// leaves I/O, randomness, goroutines and the order of maps to the spec's Steps. It also begins again from the top,
// after [Continue] and when an operator retries a terminated process, so it keeps its place in the message.
func Define[M proto.Message](spec Spec[M], workflow func(*Run[M]) Ending) Kind {
	return Kind{custom.New(spec.inside()), workflows.Custom(func(run *workflows.Outside, message M) process.Ending {
		return workflow(&Run[M]{run, message}).inside()
	})}
}

// Amount writes money as the console does: 1,250.00 EUR.
func Amount(m *pb.Money) string { return display.Amount(m) }
