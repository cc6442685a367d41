package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func listPages() pages {
	return pages{
		"GET /{$}":                 (*visit).overview,
		"GET /queues/{queue}":      (*visit).queue,
		"GET /processes":           (*visit).list,
		"GET /search":              (*visit).search,
		"GET /audit.csv":           (*visit).exportList,
		"GET /accounts":            (*visit).accountsPage,
		"GET /accounts/{org}/{id}": (*visit).accountPage,
	}
}

// listing is a page of processes.
type listing struct {
	About, Empty string
	Statuses     []*pb.Status
	Staff        bool
	Older        string
	Actions      []link
	Filters      []field
}

func (v *visit) fetch(filter *pb.ListRequest, empty string) (listing, error) {
	req := proto.CloneOf(filter)
	req.Org, req.PageToken = cmp.Or(req.GetOrg(), v.scope()), v.r.FormValue("page")
	res, err := v.processes.List(v.ctx, req)
	return listing{Empty: empty, Statuses: res.GetStatuses(), Staff: v.Caller.IsStaff(), Older: v.withQuery("page", res.GetNextPageToken())}, err
}

func (v *visit) queue() error {
	q, ok := queueFor(v.Caller, v.r.PathValue("queue"))
	if !ok {
		return errNoPage
	}
	l, err := v.fetch(q.filter, q.empty)
	if err != nil {
		return err
	}
	l.About, l.Actions = q.about, v.formLinks(q.forms...)
	return v.show("list", screen{Title: q.title, Body: l, Follow: v.refreshed()})
}

func (v *visit) filter() *pb.ListRequest {
	return &pb.ListRequest{
		Org:  cmp.Or(strings.TrimSpace(v.r.FormValue("org")), v.scope()),
		Kind: pb.Kind(pb.Kind_value[v.r.FormValue("kind")]), State: pb.State(pb.State_value[v.r.FormValue("state")]),
		Wait: pb.Wait(pb.Wait_value[v.r.FormValue("wait")]),
	}
}

func (v *visit) list() error {
	l, err := v.fetch(v.filter(), "Nothing matches.")
	if err != nil {
		return err
	}
	kinds := choices[pb.Kind](pb.Kind_name)
	if !l.Staff {
		kinds = slices.DeleteFunc(kinds, func(o option) bool { return process.KeyOf(&pb.Status{Kind: pb.Kind(pb.Kind_value[o.Value])}).Hidden })
	}
	l.Filters = []field{
		{Name: "kind", Label: "Kind", Options: kinds},
		{Name: "state", Label: "State", Options: choices[pb.State](pb.State_name)},
		{Name: "wait", Label: "Waiting for", Options: choices[pb.Wait](pb.Wait_name)},
	}
	if l.Staff {
		l.Filters = append(l.Filters, field{Name: "org", Label: "Organisation"})
	}
	fill(l.Filters, v.r.Form)
	l.About, l.Actions = "Every process, newest first.", []link{{Text: "Export audit CSV", URL: "/audit.csv?" + v.r.URL.RawQuery}}
	return v.show("list", screen{Title: "All activity", Body: l, Follow: v.refreshed()})
}

func choices[E interface {
	~int32
	fmt.Stringer
}](names map[int32]string) []option {
	options := []option{{Text: "Any"}}
	for _, n := range slices.Sorted(maps.Keys(names))[1:] {
		options = append(options, option{Value: names[n], Text: label(E(n))})
	}
	return options
}

func (v *visit) search() error {
	query := strings.TrimSpace(v.r.FormValue("q"))
	if query == "" {
		return v.redirect("/processes")
	}
	l, err := v.fetch(&pb.ListRequest{Reference: query}, "No process has this id or reference.")
	if err == nil && len(l.Statuses) == 0 {
		l.Statuses, err = v.findByID(query)
	}
	if err != nil {
		return err
	}
	if len(l.Statuses) == 1 {
		return v.redirect(pathOf(l.Statuses[0]))
	}
	if l.About = "Results for “" + query + "”."; l.Staff {
		l.About += " A bare id is looked for in recently active organisations; ORG/ID finds any."
	}
	return v.show("list", screen{Title: "Search", Body: l})
}

func (v *visit) findByID(id string) (found []*pb.Status, err error) {
	var orgs []string
	if org, rest, ok := strings.Cut(id, "/"); ok {
		orgs, id = []string{org}, rest
	} else if orgs, err = v.activeOrgs(); err != nil {
		return nil, err
	}
	for _, org := range orgs {
		switch res, err := v.processes.GetStatus(v.ctx, &pb.GetStatusRequest{Org: org, Id: id}); status.Code(err) {
		case codes.OK:
			found = append(found, res.GetStatus())
		case codes.NotFound:
		default:
			return nil, err
		}
	}
	return found, nil
}

// activeOrgs is the user's own org and, for staff, those of the newest processes: the API lists no orgs.
func (v *visit) activeOrgs() ([]string, error) {
	const maxOrgs = 20
	orgs := []string{string(v.Caller.Org)}
	if !v.Caller.IsStaff() {
		return orgs, nil
	}
	res, err := v.processes.List(v.ctx, &pb.ListRequest{Org: v.scope(), PageSize: 500})
	for _, s := range res.GetStatuses() {
		if len(orgs) < maxOrgs && !slices.Contains(orgs, s.GetOrg()) {
			orgs = append(orgs, s.GetOrg())
		}
	}
	return orgs, err
}
