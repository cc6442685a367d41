package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Hit says what resembles which entry.
func Hit(hit *pb.Hit) string {
	var born string
	if listed := hit.GetListedBirthDates(); len(listed) > 0 {
		born = fmt.Sprintf("born %s, and listed as born %s", cmp.Or(hit.GetBirthDate(), "on a date not given"), strings.Join(listed, " or "))
	}
	return Joined("; ", fmt.Sprintf("%s resembles %s (%.2f): %s", hit.GetScreened(), hit.GetName(), hit.GetScore(), hit.GetWhy()),
		labelled("in ", FieldWords(hit.GetField())), labelled("on the list ", hit.GetList()), born, labelled("from the payment ", hit.GetEarlierPayment()))
}

// hitsFoundAt is the place on the timeline of the screening whose hits the process has, or -1 if it began with them.
// One after the last review found nothing new, or there would have been another review.
func hitsFoundAt(s *pb.Status) int {
	found, screened := -1, -1
	for i, item := range s.GetTimeline() {
		if item.GetStep() == pb.Step_STEP_SCREEN {
			screened = i
		}
		if found < 0 || item.GetWait() == pb.Wait_WAIT_COMPLIANCE {
			found = screened
		}
	}
	return found
}

// hits is empty in a customer's view, which has none.
func hits(s *pb.Status, at time.Time) (events []Event) {
	review := process.KindOf(s).Review(s)
	for _, hit := range review.Hits {
		events = append(events, Event{
			Time: at, Type: "screening", What: "hit", Detail: Joined("; ", hit.GetId()+": "+Hit(hit), labelled("list version ", review.ListVersion)),
		})
		if c := hit.GetCleared(); c != nil {
			events = append(events, Event{
				Time: at, Type: "screening", What: "clearance used",
				Detail: Joined(" · ", clearance(c), "given by "+c.GetClearedBy()+" in "+c.GetReference(), c.GetComment()),
			})
		}
	}
	return events
}

// clearances tells of those that the process gave, and of how they and those that it used have ended since.
func clearances(s *pb.Status) (events []Event) {
	for _, c := range s.GetClearances() {
		add := func(at time.Time, what, who string) {
			events = append(events, Event{Time: at, Type: "screening", What: what, Who: who, Detail: clearance(c)})
		}
		if c.GetReference() == s.GetReference() {
			add(c.GetTime().AsTime(), "clearance given", c.GetClearedBy())
		}
		if c.GetRevokedAt() != nil {
			add(c.GetRevokedAt().AsTime(), "clearance revoked", c.GetRevokedBy())
		}
		if c.GetLapsedAt() != nil {
			add(c.GetLapsedAt().AsTime(), "clearance lapsed", "")
		}
	}
	return events
}

func clearance(c *pb.Clearance) string {
	return fmt.Sprintf("%s, for hit %s on %s", c.GetId(), c.GetHitId(), c.GetName())
}

// warnings are what the approver was told.
func warnings(s *pb.Status) (events []Event) {
	for _, warning := range slices.Concat(s.GetPayment().GetWarnings(), s.GetBatch().GetWarnings()) {
		e := Event{Time: s.GetStartedAt().AsTime(), Type: "warning", What: "warning: " + process.Word(warning)}
		if warning == pb.Warning_WARNING_DUPLICATE {
			e.Detail = labelled("the same file as ", s.GetBatch().GetSameFileAs())
		}
		events = append(events, e)
	}
	return events
}
