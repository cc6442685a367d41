package console

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func stateOf(s *pb.Status) string { return capital(display.State(s)) }

// toneOf is the class of a process's badge. Green is only for one that has done all that was asked.
func toneOf(s *pb.Status) string {
	if own := process.ConclusionOf(s); s.GetState() == pb.State_STATE_COMPLETED && own.Detail != "" {
		return "warn"
	}
	return process.Word(s.GetState())
}

func factsOf(s *pb.Status) process.Facts {
	f := display.FactsOf(display.ForScreen(s))
	f.Add("Id", s.GetId())
	f.Add("Reference", s.GetReference())
	f.Add("Started by", process.StarterOf(s).String())
	return f
}

// mostDrops bounds the calls that a batch's timeline costs. The audit trail has every dropped row.
const mostDrops = 20

func (v *visit) history(s *pb.Status) ([]display.Event, error) {
	dropped, err := v.trail().Dropped(v.ctx, s, mostDrops)
	events := display.History(display.ForScreen(s), dropped...)
	for i := range events {
		events[i].What = capital(events[i].What)
	}
	return events, err
}
