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

var queues = []queue{
	{name: "inbox", title: "Inbox", about: "What you may approve or decide now.", empty: "Nothing is waiting for you.",
		filter: &pb.ListRequest{Decidable: true}},
	{name: "compliance", title: "Compliance queue", about: "Sanctions hits, referrals and investigations.", empty: "Nothing needs a review.",
		filter: &pb.ListRequest{Wait: pb.Wait_WAIT_COMPLIANCE}, staffOnly: true},
	{name: "failed", title: "Failed", about: "Stopped, with any money still held, until an operator resolves them.", empty: "Nothing has failed.",
		filter: &pb.ListRequest{State: pb.State_STATE_FAILED}, staffOnly: true},
	{name: "cases", title: "Cases", about: "Investigations, freezes and corrections. Customers never see these.", empty: "No case has been opened.",
		filter: &pb.ListRequest{Kind: pb.Kind_KIND_CASE}, staffOnly: true, forms: []string{"case", "correction"}},
	{name: "reconciliations", title: "Reconciliations", about: "Bank statements, checked against the ledger.", empty: "No statement has been uploaded.",
		filter: &pb.ListRequest{Kind: pb.Kind_KIND_RECONCILIATION}, staffOnly: true, forms: []string{"reconciliation"}},
	{name: "watcher", title: "Watcher runs", about: "Each is one look at the platform, which may end in an alert.", empty: "The watcher has not run yet.",
		filter: &pb.ListRequest{Kind: pb.Kind_KIND_WATCHER}, staffOnly: true, forms: []string{"watcher"}},
}

func queueFor(caller process.Caller, name string) (queue, bool) {
	i := slices.IndexFunc(queues, func(q queue) bool { return q.name == name && (!q.staffOnly || caller.IsStaff()) })
	if i < 0 {
		return queue{}, false
	}
	return queues[i], true
}

// mayOpen is false for a queue or a form that is another role's.
func mayOpen(caller process.Caller, path string) bool {
	path, _, _ = strings.Cut(path, "?")
	if name, ok := strings.CutPrefix(path, "/queues/"); ok {
		_, ok = queueFor(caller, name)
		return ok
	}
	name, isForm := strings.CutPrefix(path, "/new/")
	return !isForm || caller.Is(starters[name].role)
}

type link struct {
	Text, URL string
	Current   bool
}

func (v *visit) menu() []link {
	links := []link{{Text: "Overview", URL: "/"}}
	for _, q := range queues {
		if path := "/queues/" + q.name; mayOpen(v.Caller, path) {
			links = append(links, link{Text: q.title, URL: path})
		}
	}
	links = append(links, link{Text: "All activity", URL: "/processes"}, link{Text: "Accounts", URL: "/accounts"})
	links = append(links, v.formLinks("payment", "onboarding")...)
	for i := range links {
		links[i].Current = links[i].URL == v.r.URL.Path
	}
	return links
}

func (v *visit) formLinks(names ...string) (links []link) {
	for _, name := range names {
		if path := "/new/" + name; mayOpen(v.Caller, path) {
			links = append(links, link{Text: starters[name].title, URL: path})
		}
	}
	return links
}
