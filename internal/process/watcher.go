package process

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// MaxInstruction is in characters.
const MaxInstruction = 2000

// WatcherLimits bound a run.
type WatcherLimits struct {
	MaxSteps      int32         `yaml:"maxSteps"`
	MaxTokens     int64         `yaml:"maxTokens"`
	ApproveWithin time.Duration `yaml:"approveWithin"`
}

var watcher = kind{
	field:     "watcher",
	hidden:    true,
	taskQueue: WatcherQueue,
	starter:   byOperators,
	normalise: func(s *pb.Status, problems *Problems) {
		inPlatform(s, problems)
		s.GetWatcher().Instruction = problems.Text("watcher.instruction", s.GetWatcher().GetInstruction(), MaxInstruction)
	},
	admit: func(_ context.Context, s *pb.Status, desk Desk) error {
		limitWatcher(s, desk.Watcher)
		return nil
	},
	// Nothing is at stake, and the next run looks again.
	afterTermination: func(*pb.Status, bool) []pb.Verdict { return []pb.Verdict{Reject} },
}

func limitWatcher(s *pb.Status, limits WatcherLimits) {
	s.GetWatcher().MaxSteps, s.GetWatcher().MaxTokens = limits.MaxSteps, limits.MaxTokens
	s.Policy = &pb.Policy{Approvals: 1, ApprovalTimeout: durationpb.New(limits.ApproveWithin)}
}

// scheduler is who starts the scheduled runs.
const scheduler = "schedule"

// NewScheduledWatcher returns the first status of the run for one tick of the schedule.
func NewScheduledWatcher(tick time.Time, instruction string, limits WatcherLimits) *pb.Status {
	s := begin(&pb.Status{
		Org: string(Platform), Id: derivedID("watch", tick.UTC().Format("20060102-150405")), Kind: pb.Kind_KIND_WATCHER, StartedBy: scheduler,
		Process: &pb.Status_Watcher{Watcher: &pb.Watcher{Instruction: instruction}},
	})
	limitWatcher(s, limits)
	return s
}
