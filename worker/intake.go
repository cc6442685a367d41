package worker

import (
	"context"
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// intake tells the servers how far the workers have come with new processes, so that they take on no
// more than can be done. It takes up no step during a pause.
type intake struct {
	interceptor.WorkerInterceptorBase
	taken chan process.Position
	pause pause
}

func newIntake() *intake {
	return &intake{taken: make(chan process.Position, 1), pause: pause{known: make(chan struct{})}}
}

func (i *intake) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &pausable{ActivityInboundInterceptorBase: interceptor.ActivityInboundInterceptorBase{Next: next}, pause: &i.pause}
}

func (i *intake) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &takenUp{WorkflowInboundInterceptorBase: interceptor.WorkflowInboundInterceptorBase{Next: next}, intake: i}
}

type takenUp struct {
	interceptor.WorkflowInboundInterceptorBase
	intake *intake
}

func (t *takenUp) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (any, error) {
	if len(in.Args) > 0 && !workflow.IsReplaying(ctx) {
		if s, ok := in.Args[0].(*pb.Status); ok && s.GetRecoveries() == 0 && s.GetEarlier() == nil && s.GetInBatch() == nil {
			t.intake.note(process.PositionOf(s))
		}
	}
	return t.Next.ExecuteWorkflow(ctx, in)
}

// note replaces the position that waits to be saved. It never blocks, as workflow code must not.
func (i *intake) note(position process.Position) {
	for {
		select {
		case i.taken <- position:
			return
		case earlier := <-i.taken:
			position = max(position, earlier)
		}
	}
}

// save writes five times a second at most. A write that fails is made up for by the next.
func (i *intake) save(ctx context.Context, db *store.DB) {
	go i.pause.follow(ctx, db)
	for ; ; time.Sleep(200 * time.Millisecond) {
		select {
		case position := <-i.taken:
			_ = db.NoteIntake(ctx, position, time.Now())
		case <-ctx.Done():
			return
		}
	}
}
