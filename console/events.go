package console

import (
	"strconv"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

const eventsOnPage = 50

type eventRow struct{ *pb.Event }

// What says what happened.
func (e eventRow) What() string {
	switch e.GetType() {
	case "wait.opened":
		return "Began to wait for " + process.Word(e.GetData().GetWait())
	case "process.ended":
		return stateOf(e.GetData().GetStatus())
	case "funds.short":
		return "Due, with too little in the account"
	case "payment.changed":
		return "The bank told of a change"
	default:
		return e.GetType()
	}
}

// About names its process.
func (e eventRow) About() string { return display.Summary(e.GetData().GetStatus()) }

// eventsFrom reads up to n events, the first of which has this number.
func (v *visit) eventsFrom(org string, number int64, n int32) (rows []eventRow, err error) {
	res, err := v.webhooks.ListEvents(v.ctx, &pb.ListEventsRequest{Org: org, Cursor: number - 1, PageSize: n})
	for _, e := range res.GetEvents() {
		rows = append(rows, eventRow{e})
	}
	return rows, err
}

func (v *visit) eventNumber(name string) (int64, error) {
	number, err := strconv.ParseInt(v.asked(name), 10, 63)
	if err != nil || number < 1 {
		return 0, asRefusal(process.Invalid(name, "give an event's number, such as 17"))
	}
	return number, nil
}

func (v *visit) namedEvent(org string) (eventRow, error) {
	number, err := v.eventNumber("event")
	if err != nil {
		return eventRow{}, err
	}
	found, err := v.eventsFrom(org, number, 1)
	if err != nil {
		return eventRow{}, err
	} else if len(found) == 0 {
		return eventRow{}, asRefusal(process.Invalid("event", "there is no event with this number yet"))
	}
	return found[0], nil
}

// lastEvent finds the end of the feed, which the API reads only forwards. Its numbers have no gaps.
func (v *visit) lastEvent(org string) (last int64, err error) {
	for step, growing := int64(1), true; step > 0; {
		found, err := v.eventsFrom(org, last+step, 1)
		if err != nil {
			return 0, err
		}
		if len(found) > 0 {
			last += step
		}
		if growing = growing && len(found) > 0; growing {
			step *= 2
		} else {
			step /= 2
		}
	}
	return last, nil
}

type feed struct {
	settings
	Events []eventRow
	Pages  pager
}

func (v *visit) eventsPage() error {
	view := feed{settings: v.customerSettings("What every endpoint is told, in the order in which it happened.", field{Name: "from", Label: "From number"})}
	if view.Org != "" {
		if err := view.Filters.mark(v.readFeed(&view)); err != nil {
			return err
		}
	}
	return v.show("events", screen{Title: "Events", Code: view.Filters.code(), Body: view})
}

// readFeed reads the latest events, unless it is told where to begin.
func (v *visit) readFeed(f *feed) error {
	last, err := v.lastEvent(f.Org)
	from := max(1, last-eventsOnPage+1)
	if err == nil && v.asked("from") != "" {
		from, err = v.eventNumber("from")
	}
	if err != nil {
		return err
	}
	f.Events, err = v.eventsFrom(f.Org, from, eventsOnPage)
	if from > 1 {
		f.Pages.Previous = v.withQuery("from", strconv.FormatInt(max(1, min(from, last+1)-eventsOnPage), 10))
	}
	if next := from + int64(len(f.Events)); next <= last {
		f.Pages.Next = v.withQuery("from", strconv.FormatInt(next, 10))
	}
	return err
}
