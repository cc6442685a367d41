package console

import (
	"cmp"
	"maps"
	"net/url"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// itemsView is one page of a batch's rows.
type itemsView struct {
	Rows    []itemRow
	Filters []link
	Pages   pager
	// Ended counts the rows that need nothing more.
	Ended int32
}

type itemRow struct {
	*pb.Item
	// Where is its state in words, and Path its record's page, if it has one.
	Where, Path string
	Droppable   bool
}

// The values of "rows" that are not a state.
const (
	allRows     = "all"
	flaggedRows = "flagged"
)

// listQuery is the part of the address that chooses rows or breaks. It stays through changes and decisions.
func (v *visit) listQuery() url.Values {
	query := v.r.URL.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool { return name != "rows" && name != "page" && name != "back" })
	return query
}

// listPager pages the list that has an id on a process's page.
func (v *visit) listPager(s *pb.Status, next, id string) pager {
	p := pagerAt(pathOf(s), v.listQuery(), next)
	for _, address := range []*string{&p.First, &p.Previous, &p.Next} {
		if *address != "" {
			*address += "#" + id
		}
	}
	return p
}

func (v *visit) items(s *pb.Status) (*itemsView, error) {
	b, chosen := s.GetBatch(), v.asked("rows")
	if chosen == "" && b.GetBadRows() > 0 {
		chosen = pb.State_STATE_REJECTED.String()
	}
	chosen = cmp.Or(chosen, allRows)
	res, err := v.batches.ListItems(v.ctx, &pb.ListItemsRequest{
		Org: s.GetOrg(), Id: s.GetReference(), State: pb.State(pb.State_value[chosen]), Flagged: chosen == flaggedRows, PageToken: v.pageToken(),
	})
	if err != nil {
		return nil, err
	}
	view := &itemsView{Pages: v.listPager(s, res.GetNextPageToken(), "items")}
	filter := func(text, rows string) {
		view.Filters = append(view.Filters, link{Text: text, URL: withValues(pathOf(s), url.Values{"rows": {rows}}) + "#items", Current: rows == chosen})
	}
	filter("All rows", allRows)
	if b.GetBadRows() > 0 {
		filter("Bad: "+display.Count(b.GetBadRows(), "row"), pb.State_STATE_REJECTED.String())
	}
	for _, t := range b.GetStates() {
		if t.GetCount() > 0 {
			filter(capital(display.ItemState(b, t.GetState()))+": "+display.Count(t.GetCount(), "row"), t.GetState().String())
		}
		if t.GetState() != pb.State_STATE_RUNNING && t.GetState() != pb.State_STATE_WAITING && t.GetState() != pb.State_STATE_FAILED {
			view.Ended += t.GetCount()
		}
	}
	if len(b.GetFlagged()) > 0 {
		filter("With a warning", flaggedRows)
	}
	mayDrop := v.Caller.MaySend(s, pb.Wait_WAIT_UNSPECIFIED, process.Cancel)
	for _, item := range res.GetItems() {
		row := itemRow{Item: item, Where: capital(display.ItemState(b, item.GetState()))}
		if item.GetReference() != "" {
			row.Path = pathOf(&pb.Status{Org: s.GetOrg(), Reference: item.GetReference()})
			row.Droppable = mayDrop && item.GetState() == pb.State_STATE_RUNNING && item.GetPayment() == ""
		}
		view.Rows = append(view.Rows, row)
	}
	return view, nil
}

func (v *visit) exportItems() error {
	file := export.NewDownload(v.w, "items.csv")
	return file.End(export.Items(v.ctx, file, v.batches, &pb.ListItemsRequest{Org: v.r.PathValue("org"), Id: v.r.PathValue("id")}))
}
