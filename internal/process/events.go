package process

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Events returns what a status has to tell its org, less the events that are known already. They come
// from the timeline, so a wait that no record ever showed as open is told of too.
func Events(s *pb.Status, known []string, now time.Time) (events []*pb.Event) {
	if KeyOf(s).Hidden || Org(s.GetOrg()) == Platform {
		return nil
	}
	add := func(what string, e *pb.Event) {
		if e.Id = s.GetReference() + "_" + what; !slices.Contains(known, e.GetId()) {
			events = append(events, e)
		}
	}
	for _, item := range s.GetTimeline() {
		if item.GetWaitId() != "" {
			add(fmt.Sprintf("%s_%s", Word(item.GetWait()), item.GetWaitId()),
				&pb.Event{Type: "wait.opened", Timestamp: item.GetStartedAt(), Data: &pb.EventData{Wait: item.GetWait(), WaitId: item.GetWaitId()}})
		}
	}
	if i := slices.IndexFunc(s.GetTimeline(), IsForFunds); i >= 0 {
		add("funds_short", &pb.Event{Type: "funds.short", Timestamp: s.GetTimeline()[i].GetStartedAt(), Data: &pb.EventData{}})
	}
	if Ended(s) {
		what, at := Word(s.GetState()), s.GetEndedAt()
		// Each return ends the payment anew.
		if returns := KindOf(s).Returns(s); len(returns) > 0 {
			what, at = fmt.Sprint(what, "_", len(returns)), cmp.Or(returns[len(returns)-1].At, at)
		}
		add(what, &pb.Event{Type: "process.ended", Timestamp: at, Data: &pb.EventData{}})
	}
	for i, change := range changesIn(s) {
		add(fmt.Sprint(changeEvent, i+1), &pb.Event{Type: "payment.changed", Timestamp: change.GetTime(), Data: &pb.EventData{}})
	}
	if len(events) > 0 {
		shown := Show(proto.CloneOf(s), Caller{Org: Org(s.GetOrg()), Roles: []Role{Viewer}}, now)
		shown.Decisions = nil
		for _, e := range events {
			e.Data.Status, e.Data.Version = shown, s.GetVersion()
		}
	}
	return events
}
