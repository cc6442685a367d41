package watcher

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
)

// maxCalls bounds the tool calls of one step. Further ones are dropped.
const maxCalls = 8

// Watcher does the steps of runs. Each message has a fixed place in its transcript, so a step that
// runs again finds its message there, and adds none.
type Watcher struct {
	DB       *store.DB
	Temporal *temporalclient.Client
	Config   config.Watcher
	Planner  Planner
}

// Reply is all that a workflow learns of a planner's message.
type Reply struct {
	Planner string
	Tokens  int64
	Calls   int
	// Finding is set if the planner has reported.
	Finding *Finding
}

// Think gets the planner's message for a step, counted from 1.
func (w *Watcher) Think(ctx context.Context, workflowID string, step int32, instruction string) (Reply, error) {
	reply, err := w.reply(ctx, workflowID, step, instruction)
	if err != nil {
		return Reply{}, err
	}
	turn := Reply{Planner: w.Planner.Name(), Tokens: reply.GetTokens(), Calls: len(reply.GetCalls())}
	for _, call := range reply.GetCalls() {
		if finding, err := readReport(call); call.GetTool() == reportTool && err == nil {
			finding.Run, turn.Finding = workflowID, &finding
		}
	}
	if turn.Calls == 0 {
		_, err = w.DB.PutMessage(ctx, workflowID, 1, &pb.Message{Step: step, Speaker: pb.Speaker_SPEAKER_USER, Text: `Call a tool. To finish, call "report".`})
	}
	return turn, err
}

func (w *Watcher) reply(ctx context.Context, workflowID string, step int32, instruction string) (*pb.Message, error) {
	for position, opening := range []*pb.Message{
		{Speaker: pb.Speaker_SPEAKER_SYSTEM, Text: briefing},
		{Speaker: pb.Speaker_SPEAKER_USER, Text: cmp.Or(instruction, "Is anything wrong?")},
	} {
		if _, err := w.DB.PutMessage(ctx, workflowID, position, opening); err != nil {
			return nil, err
		}
	}
	transcript, err := w.DB.Transcript(ctx, workflowID)
	if said := ofStep(transcript, step); err != nil || len(said) > 0 {
		return first(said), err
	}
	reply, err := w.Planner.Next(ctx, transcript)
	if err != nil {
		return nil, err
	}
	reply.Step, reply.Speaker, reply.Calls = step, pb.Speaker_SPEAKER_PLANNER, reply.GetCalls()[:min(maxCalls, len(reply.GetCalls()))]
	for i, call := range reply.GetCalls() {
		// Some local servers give calls no id.
		call.Id = cmp.Or(call.GetId(), fmt.Sprintf("call_%d_%d", step, i))
	}
	return w.DB.PutMessage(ctx, workflowID, 0, reply)
}

// UseTool answers one call of a step. If the tool fails on its last chance, that is the answer.
func (w *Watcher) UseTool(ctx context.Context, workflowID string, step int32, index int, lastChance bool) error {
	transcript, err := w.DB.Transcript(ctx, workflowID)
	said := ofStep(transcript, step)
	if err != nil || len(said) > 1+index {
		return err
	}
	if index >= len(first(said).GetCalls()) {
		return errors.New("the transcript lacks the call")
	}
	call := said[0].GetCalls()[index]
	answer, err := w.answer(ctx, workflowID, call)
	if err != nil && !lastChance {
		return err
	} else if err != nil {
		answer = facts{Error: "the tool failed"}
	}
	text, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	_, err = w.DB.PutMessage(ctx, workflowID, 1+index, &pb.Message{Step: step, Speaker: pb.Speaker_SPEAKER_TOOL, CallId: call.GetId(), Text: string(text)})
	return err
}

func ofStep(transcript []*pb.Message, step int32) []*pb.Message {
	return slices.DeleteFunc(slices.Clone(transcript), func(m *pb.Message) bool { return m.GetStep() != step })
}

func first(messages []*pb.Message) *pb.Message {
	if len(messages) == 0 {
		return nil
	}
	return messages[0]
}
