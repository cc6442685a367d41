package export

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Trail writes processes' histories, a row for each event. It reads through the API, and so only what the caller may see.
type Trail struct {
	Processes pb.WorkflowServiceClient
	Batches   pb.BatchServiceClient
}

// OfOne takes a process's id or its reference.
func (t Trail) OfOne(ctx context.Context, out io.Writer, org, id string) error {
	s, err := t.status(ctx, org, id)
	if err != nil {
		return err
	}
	return t.write(ctx, newTrail(out), s)
}

// OfList writes all the processes that a request asks for.
func (t Trail) OfList(ctx context.Context, out io.Writer, req *pb.ListRequest) error {
	w := newTrail(out)
	return listed(ctx, t.Processes, req, func(page *pb.ListResponse) error { return t.write(ctx, w, page.GetStatuses()...) })
}

func newTrail(out io.Writer) *csv.Writer {
	w := csv.NewWriter(out)
	// The writer keeps its first error, and holds this row back until a page has come.
	_ = w.Write([]string{
		"time", "org", "id", "reference", "kind", "state", "summary", "beneficiary", "memo", "event", "actor", "what", "detail",
		"account", "payee account", "actor org", "decision id", "wait id",
	})
	return w
}

func (t Trail) write(ctx context.Context, w *csv.Writer, statuses ...*pb.Status) error {
	for _, s := range statuses {
		dropped, err := t.Dropped(ctx, s, math.MaxInt)
		if err != nil {
			return err
		}
		for _, e := range display.History(s, dropped...) {
			_ = w.Write(trailRow(s, e))
		}
	}
	w.Flush()
	return w.Error()
}

func (t Trail) status(ctx context.Context, org, id string) (*pb.Status, error) {
	res, err := Patiently(ctx, func() (*pb.GetStatusResponse, error) {
		return t.Processes.GetStatus(ctx, &pb.GetStatusRequest{Org: org, Id: id})
	})
	return res.GetStatus(), err
}

// Dropped reads the first of a batch's cancelled items, unless all of them were cancelled with it.
func (t Trail) Dropped(ctx context.Context, s *pb.Status, most int) (items []*pb.Status, err error) {
	cancels := func(d *pb.Decision) bool {
		return d.GetVerdict() == process.Cancel && d.GetOutcome() == process.Applied
	}
	if s.GetBatch().GetTotal() == nil || s.GetBatch().GetProblem() != "" || slices.ContainsFunc(s.GetDecisions(), cancels) {
		return nil, nil
	}
	req := &pb.ListItemsRequest{Org: s.GetOrg(), Id: s.GetReference(), State: pb.State_STATE_CANCELLED}
	err = EachPage(ctx, t.Batches, req, func(page *pb.ListItemsResponse) error {
		for _, item := range page.GetItems() {
			status, err := t.status(ctx, s.GetOrg(), item.GetReference())
			if err != nil {
				return err
			}
			if items = append(items, status); len(items) == most {
				return errEnough
			}
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return items, err
}

var errEnough = errors.New("enough items have been read")

func trailRow(s *pb.Status, e display.Event) []string {
	actorOrg := e.Decision.GetActor().GetOrg()
	if e.Decision.GetActor().GetPartner() {
		actorOrg = "(partner)"
	}
	row := []string{
		e.Time.Format(time.RFC3339Nano), s.GetOrg(), s.GetId(), s.GetReference(), process.TraitsOf(s).Word, process.Word(s.GetState()),
		display.Summary(s), s.GetPayment().GetBeneficiary().GetName(), s.GetPayment().GetMemo(), e.Type, e.Who, e.What, e.Detail,
		process.KindOf(s).Account(s), display.PayeeAccount(s), actorOrg, e.Decision.GetDecisionId(), e.Decision.GetWaitId() + e.Item.GetWaitId(),
	}
	for i, cell := range row {
		row[i] = Text(cell)
	}
	return row
}
