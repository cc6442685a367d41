package console

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func listPages() pages {
	return pages{
		"GET /{$}":                               (*visit).overview,
		"GET /queues/{queue}":                    (*visit).queue,
		"GET /processes":                         (*visit).activity,
		"GET /search":                            (*visit).search,
		"GET /audit.csv":                         (*visit).exportList,
		"GET /payments.csv":                      (*visit).exportPayments,
		"GET /accounts":                          (*visit).accountsPage,
		"GET /accounts/{org}/{id}":               (*visit).accountPage,
		"GET /accounts/{org}/{id}/statement.csv": (*visit).exportStatementCSV,
		"GET /accounts/{org}/{id}/statement.xml": (*visit).exportStatementXML,
	}
}

// listing is a page of processes.
type listing struct {
	Empty string
	Rows  []listRow
	Staff bool
	Pager pager
	// Ticks is set if rows have a box to tick.
	Ticks bool
}

type listRow struct {
	*pb.Status
	// Tick is the value of its box, if it has one.
	Tick   string
	Ticked bool
}

func (r listRow) Maker() string { return process.StarterOf(r.Status).String() }

// Brief has warnings only while they can still change the outcome.
func (r listRow) Brief() process.Brief {
	brief := process.BriefOf(r.Status)
	if r.GetWait().GetKind() != pb.Wait_WAIT_APPROVAL {
		brief.Warnings = nil
	}
	return brief
}

// maxEmptyPages bounds how many pages with nothing on them are passed over. A search may have those.
const maxEmptyPages = 5

func (v *visit) fetch(filter *pb.ListRequest, empty string) (listing, error) {
	req := proto.CloneOf(filter)
	req.Org, req.PageToken = cmp.Or(req.GetOrg(), v.scope()), v.pageToken()
	l := listing{Empty: empty, Staff: v.Caller.IsStaff()}
	for range maxEmptyPages {
		res, err := v.processes.List(v.ctx, req)
		if err != nil {
			return l, err
		}
		for _, s := range res.GetStatuses() {
			l.Rows = append(l.Rows, listRow{Status: s})
		}
		if req.PageToken = res.GetNextPageToken(); len(l.Rows) > 0 || req.GetPageToken() == "" {
			break
		}
	}
	l.Pager = v.pager(req.GetPageToken())
	return l, nil
}
