package console

import (
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// queue is a list with a name.
type queue struct {
	name, title, about, empty string
	filter                    *pb.ListRequest
	staffOnly                 bool
	// forms start what the queue lists.
	forms []string
}

var sharedQueues = []queue{
	{name: "inbox", title: "Inbox", about: "What you may approve or decide now, oldest first.", empty: "Nothing is waiting for you.",
		filter: &pb.ListRequest{Decidable: true, OldestFirst: true}},
	{name: "compliance", title: "Compliance queue", about: "Sanctions hits, referrals and investigations, oldest first.", empty: "Nothing needs a review.",
		filter: &pb.ListRequest{Wait: pb.Wait_WAIT_COMPLIANCE, OldestFirst: true}, staffOnly: true},
	{name: "failed", title: "Failed", about: "Stopped, with any money still held, until an operator resolves them. The oldest is first.", empty: "Nothing has failed.",
		filter: &pb.ListRequest{State: pb.State_STATE_FAILED, OldestFirst: true}, staffOnly: true},
}

func queues() []queue {
	all := slices.Clone(sharedQueues)
	for _, kind := range process.Kinds() {
		if t := kind.Traits(); t.Queue != nil {
			all = append(all, queue{
				name: t.Queue.Name, title: t.Queue.Title, about: t.Queue.About, empty: t.Queue.Empty, filter: &pb.ListRequest{Kind: t.Enum},
				staffOnly: t.Hidden, forms: formsOf(func(other process.Traits) bool { return other.Enum == t.Enum }),
			})
		}
	}
	return all
}

func queueFor(caller process.Caller, name string) (queue, bool) {
	all := queues()
	i := slices.IndexFunc(all, func(q queue) bool { return q.name == name && (!q.staffOnly || caller.IsStaff()) })
	if i < 0 {
		return queue{}, false
	}
	return all[i], true
}

type queueView struct {
	About          string
	Actions, Parts []link
	List           listing
	// TickAll and TickNone draw the page again, since a script is never needed.
	TickAll, TickNone string
}

func (v *visit) queue() (err error) {
	q, ok := queueFor(v.Caller, v.r.PathValue("queue"))
	if !ok {
		return errNoPage
	}
	view := queueView{About: q.about, Actions: v.formLinks(q.forms...)}
	if kind := q.filter.GetKind(); kind != 0 {
		// A kind's list keeps what has ended, so only its waiting part is worked through from the oldest.
		path, waiting := "/queues/"+q.name, v.asked("only") == "waiting"
		view.Parts = []link{
			{Text: "All, newest first", URL: path, Current: !waiting},
			{Text: "Waiting, oldest first", URL: path + "?only=waiting", Current: waiting},
		}
		if waiting {
			q.filter, q.empty = &pb.ListRequest{Kind: kind, State: pb.State_STATE_WAITING, OldestFirst: true}, "Nothing is waiting."
		}
	}
	if view.List, err = v.fetch(q.filter, q.empty); err != nil {
		return err
	}
	if q.filter.GetDecidable() {
		query := v.r.URL.Query()
		// The link names the rows, so that no refresh ticks one that the user has not seen.
		query["tick"] = view.List.offerTicks(query["tick"])
		view.TickAll = withValues(v.r.URL.EscapedPath(), query)
		query.Del("tick")
		view.TickNone = withValues(v.r.URL.EscapedPath(), query)
	}
	return v.show("list", screen{Title: q.title, Body: view, Follow: v.refreshed()})
}

// offerTicks lets the approvals be decided together, and returns their boxes' values. Each names the wait that was seen.
func (l *listing) offerTicks(ticked []string) (all []string) {
	for i, row := range l.Rows {
		if row.GetWait().GetKind() == pb.Wait_WAIT_APPROVAL && process.TraitsOf(row.Status).Transfers {
			value := strings.Join([]string{row.GetOrg(), row.GetReference(), row.GetWait().GetId()}, "/")
			l.Rows[i].Tick, l.Rows[i].Ticked = value, slices.Contains(ticked, value)
			l.Ticks, all = true, append(all, value)
		}
	}
	return all
}
