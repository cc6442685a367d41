// Package watchruns is the kind in which the watcher looks at the platform once.
package watchruns

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// MaxInstruction is in characters.
const MaxInstruction = 2000

// Kind is the watcher's run.
type Kind struct{ process.NoRules }

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{
		Enum: pb.Kind_KIND_WATCHER, Message: &pb.Watcher{}, Word: "watcher", Workflow: "watcher", TaskQueue: process.WatcherQueue,
		Hidden: true, StaffApprove: true, HasTranscript: true,
		Queue: &process.Queue{Name: "watcher", Title: "Watcher runs", About: "Each is one look at the platform, which may end in an alert.", Empty: "The watcher has not run yet."},
	}
}

// Starter implements process.Kind.
func (Kind) Starter(*pb.Status) process.Role { return process.Operator }

// Normalise implements process.Kind.
func (Kind) Normalise(s *pb.Status, problems *process.Problems) {
	problems.InPlatform(s)
	s.GetWatcher().Instruction = problems.Text("watcher.instruction", s.GetWatcher().GetInstruction(), MaxInstruction)
}

// Admit implements process.Kind.
func (Kind) Admit(_ context.Context, s *pb.Status, world process.World) error {
	limit(s, world.Watcher)
	return nil
}

// AfterTermination implements process.Kind.
func (Kind) AfterTermination(*pb.Status, bool) []pb.Verdict {
	// Nothing is at stake, and the next run looks again.
	return []pb.Verdict{process.Reject}
}

func limit(s *pb.Status, limits process.WatcherLimits) {
	s.GetWatcher().MaxSteps, s.GetWatcher().MaxTokens = limits.MaxSteps, limits.MaxTokens
	s.Policy = &pb.Policy{Approvals: 1, ApprovalTimeout: durationpb.New(limits.ApproveWithin)}
}

// scheduler is who starts the scheduled runs.
const scheduler = "schedule"

// Scheduled returns the first status of the run for one tick of the schedule.
func Scheduled(tick time.Time, instruction string, limits process.WatcherLimits) *pb.Status {
	s := process.Begin(&pb.Status{
		Org: string(process.Platform), Id: process.DerivedID("watch", tick.UTC().Format("20060102-150405")), Kind: pb.Kind_KIND_WATCHER, StartedBy: scheduler,
		Process: &pb.Status_Watcher{Watcher: &pb.Watcher{Instruction: instruction}},
	})
	limit(s, limits)
	return s
}
