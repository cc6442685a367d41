package temporalclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// ErrUnreadable means that a history is there, and cannot be decoded.
var ErrUnreadable = errors.New("its history cannot be read")

// Story is what a history holds of a process.
type Story struct {
	// Input is the claim.
	Input *pb.Status
	Steps []*Step
	// HistoryLength is that of the last workflow task.
	HistoryLength store.HistoryLength
}

// Step is an activity that a workflow has asked for.
type Step struct {
	Name             string
	Scheduled, Ended time.Time
	// Completed is false for one that is under way, failed or was abandoned. It may have taken effect all the same.
	Completed bool
	// Local is set for one that ran inside a workflow task. The history lacks its arguments.
	Local bool

	data          converter.DataConverter
	input, result *common.Payloads
}

// Arguments decodes the step's input.
func (s *Step) Arguments(into ...any) error { return s.data.FromPayloads(s.input, into...) }

// Result decodes what the step returned. It leaves into as it is if there is nothing.
func (s *Step) Result(into any) error { return s.data.FromPayloads(s.result, into) }

// Story reads a workflow's history, or returns ErrGone.
func (e *Client) Story(ctx context.Context, workflowID string) (Story, error) {
	events, err := e.history(ctx, workflowID)
	story, steps := Story{Input: &pb.Status{}}, map[int64]*Step{}
	for _, event := range events.GetEvents() {
		switch at := event.GetEventTime().AsTime(); event.GetEventType() {
		case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
			if err := e.converters.Data.FromPayloads(event.GetWorkflowExecutionStartedEventAttributes().GetInput(), story.Input); err != nil {
				return story, fmt.Errorf("%w: %w", ErrUnreadable, err)
			}
		case enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED:
			story.HistoryLength = store.HistoryLength(story.Input.GetEarlier().GetEvents() + event.GetWorkflowTaskCompletedEventAttributes().GetStartedEventId())
		case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
			asked := event.GetActivityTaskScheduledEventAttributes()
			step := &Step{Name: asked.GetActivityType().GetName(), Scheduled: at, data: e.converters.Data, input: asked.GetInput()}
			story.Steps, steps[event.GetEventId()] = append(story.Steps, step), step
		case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
			done := event.GetActivityTaskCompletedEventAttributes()
			step := steps[done.GetScheduledEventId()]
			step.Completed, step.Ended, step.result = true, at, done.GetResult()
		case enums.EVENT_TYPE_MARKER_RECORDED:
			step, err := e.localStep(event.GetMarkerRecordedEventAttributes(), at)
			if err != nil {
				return story, fmt.Errorf("%w: %w", ErrUnreadable, err)
			}
			if step != nil {
				story.Steps = append(story.Steps, step)
			}
		default:
		}
	}
	return story, err
}

// localStep reads the marker that the Go SDK writes for a local activity. It gives nil for any other.
func (e *Client) localStep(marker *history.MarkerRecordedEventAttributes, at time.Time) (*Step, error) {
	if marker.GetMarkerName() != "LocalActivity" {
		return nil, nil
	}
	var about struct{ ActivityType string }
	err := e.converters.Data.FromPayloads(marker.GetDetails()["data"], &about)
	return &Step{
		Name: about.ActivityType, Scheduled: at, Ended: at, Completed: marker.GetFailure() == nil, Local: true,
		data: e.converters.Data, result: marker.GetDetails()["result"],
	}, err
}
