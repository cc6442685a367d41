package console

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func stateOf(s *pb.Status) string { return capital(display.State(s)) }

func factsOf(s *pb.Status) process.Facts {
	f := display.FactsOf(display.ForScreen(s))
	f.Add("Id", s.GetId())
	f.Add("Reference", s.GetReference())
	f.Add("Started by", process.StarterOf(s).String())
	return f
}

func historyOf(s *pb.Status) []display.Event {
	events := display.History(display.ForScreen(s))
	for i := range events {
		events[i].What = capital(events[i].What)
	}
	return events
}
