package console

import (
	"slices"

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
	{name: "inbox", title: "Inbox", about: "What you may approve or decide now.", empty: "Nothing is waiting for you.",
		filter: &pb.ListRequest{Decidable: true}},
	{name: "compliance", title: "Compliance queue", about: "Sanctions hits, referrals and investigations.", empty: "Nothing needs a review.",
		filter: &pb.ListRequest{Wait: pb.Wait_WAIT_COMPLIANCE}, staffOnly: true},
	{name: "failed", title: "Failed", about: "Stopped, with any money still held, until an operator resolves them.", empty: "Nothing has failed.",
		filter: &pb.ListRequest{State: pb.State_STATE_FAILED}, staffOnly: true},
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
