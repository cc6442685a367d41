package console

import (
	"cmp"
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
	// First and Next are the addresses of other pages, if there are any.
	First, Next string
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

// itemQuery is the part of the address that chooses rows. It stays while the page follows changes.
func (v *visit) itemQuery() url.Values {
	query := url.Values{}
	for _, name := range []string{"rows", "page"} {
		if value := v.r.URL.Query().Get(name); value != "" {
			query.Set(name, value)
		}
	}
	return query
}

func (v *visit) items(s *pb.Status) (*itemsView, error) {
	b, query := s.GetBatch(), v.itemQuery()
	chosen := query.Get("rows")
	if chosen == "" && b.GetBadRows() > 0 {
		chosen = pb.State_STATE_REJECTED.String()
	}
	chosen = cmp.Or(chosen, allRows)
	res, err := v.batches.ListItems(v.ctx, &pb.ListItemsRequest{
		Org: s.GetOrg(), Id: s.GetReference(), State: pb.State(pb.State_value[chosen]), Flagged: chosen == flaggedRows, PageToken: query.Get("page"),
	})
	if err != nil {
		return nil, err
	}
	address := func(query url.Values) string { return pathOf(s) + "?" + query.Encode() + "#items" }
	view := &itemsView{}
	filter := func(text, rows string) {
		view.Filters = append(view.Filters, link{Text: text, URL: address(url.Values{"rows": {rows}}), Current: rows == chosen})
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
	if query.Has("page") {
		view.First = address(url.Values{"rows": {chosen}})
	}
	if token := res.GetNextPageToken(); token != "" {
		view.Next = address(url.Values{"rows": {chosen}, "page": {token}})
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
