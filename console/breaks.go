package console

import (
	"slices"
	"strconv"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

const allBreaks = "breaks.all"

// breaksView is one page of a reconciliation's breaks.
type breaksView struct {
	Rows  []breakRow
	Pages pager
	// Said sums them up.
	Said string
}

type breakRow struct {
	*pb.ReportLine
	Tickable, Ticked bool
}

func openBreaks(s *pb.Status) int32 { return int32(s.GetReconciliation().GetTally().GetOpenBreaks()) }

func allBreaksField(s *pb.Status) field {
	return field{
		Name: allBreaks, Label: "Resolve every open break, ticked or not", Type: process.Checkbox,
		Hint: "That is " + display.Count(openBreaks(s), "break") + ", on all pages.",
	}
}

// breaks is nil for a process with no report.
func (v *visit) breaks(s *pb.Status, tickable bool) (*breaksView, error) {
	if s.GetReconciliation().GetTally() == nil {
		return nil, nil
	}
	res, err := v.reconciliations.ListReportLines(v.ctx, &pb.ListReportLinesRequest{
		Org: s.GetOrg(), Id: s.GetReference(), BreaksOnly: true, PageToken: v.pageToken(),
	})
	if err != nil {
		return nil, err
	}
	view := &breaksView{Pages: v.listPager(s, res.GetNextPageToken(), "breaks"), Said: "No break is open."}
	if open := openBreaks(s); open > 0 {
		view.Said = "Still open: " + display.Count(open, "break") + "."
	}
	for _, line := range res.GetLines() {
		ticked := slices.Contains(v.r.PostForm["breaks"], strconv.FormatInt(line.GetNumber(), 10))
		view.Rows = append(view.Rows, breakRow{line, tickable && line.GetResolvedBy() == "", ticked})
	}
	return view, nil
}

// tickedBreaks gives none for all, as the API has it. So that a slip cannot mean that, all must be asked for.
func (v *visit) tickedBreaks(s *pb.Status) (numbers []int64, err error) {
	if s.GetReconciliation().GetTally() == nil || v.typed(allBreaks) != "" {
		return nil, nil
	}
	for _, ticked := range v.r.PostForm["breaks"] {
		n, err := strconv.ParseInt(ticked, 10, 64)
		if err != nil {
			return nil, process.Invalid("breaks", "%.20q is not the number of a break", ticked)
		}
		numbers = append(numbers, n)
	}
	if len(numbers) == 0 {
		return nil, process.Invalid("breaks", "tick the breaks to resolve in the list, or this box for all of them")
	}
	return numbers, nil
}

// breaksToResolve is what a confirmation shows of them. It is nil for a decision that resolves none.
func (v *visit) breaksToResolve(s *pb.Status, req *pb.DecideRequest) (*breaksView, error) {
	page, err := v.breaks(s, false)
	switch {
	case page == nil || req.GetVerdict() != process.Approve:
		return nil, err
	case len(req.GetBreaks()) == 0:
		return &breaksView{Said: "You resolve every open break: " + display.Count(openBreaks(s), "break") + "."}, nil
	default:
		return &breaksView{
			Rows: slices.DeleteFunc(page.Rows, func(row breakRow) bool { return !row.Ticked }),
			Said: "You resolve " + display.Count(int32(len(req.GetBreaks())), "break") + ".",
		}, nil
	}
}
