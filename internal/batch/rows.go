package batch

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// row is a line of the file. Its status has the payment, its place and its days.
type row struct {
	*pb.Status
	problem string
}

func (b Batch) putRows(ctx context.Context, rows []row) (err error) {
	set := store.Given(rows, "number, problem, flagged, status", func(r row) []any {
		blob, failure := proto.Marshal(r.Status)
		err = cmp.Or(err, failure)
		return []any{r.GetInBatch().GetRow(), r.problem, len(r.GetPayment().GetWarnings()) > 0, blob}
	})
	if err != nil {
		return err
	}
	return b.DB.Write(ctx, func(tx store.Tx) error {
		// A straggling reader must not change what an approver has been shown.
		record, err := tx.Lock(ctx, b.reference())
		if err != nil || record.GetBatch().GetPhase() != pb.Phase_PHASE_READING {
			return err
		}
		return set.Exec(ctx, tx, `INSERT INTO batch_rows (batch, number, problem, flagged, status) SELECT $1, number, problem, flagged, status FROM given WHERE TRUE
			ON CONFLICT (batch, number) DO UPDATE SET problem = excluded.problem, flagged = excluded.flagged, status = excluded.status`, b.reference())
	})
}

func (b Batch) rows(ctx context.Context, condition string, after int32, limit int) ([]row, error) {
	return store.All(ctx, b.DB, func(scanned store.Row) (row, error) {
		r, blob := row{Status: &pb.Status{}}, []byte{}
		if err := scanned.Scan(&r.problem, &blob); err != nil {
			return r, err
		}
		return r, proto.Unmarshal(blob, r.Status)
	}, `SELECT problem, status FROM batch_rows WHERE batch = $1 AND number > $2 AND `+condition+` ORDER BY number LIMIT $3`, b.reference(), after, limit)
}

// twin stores a hash of who is paid what, and returns the id of another batch that has the same and was not given up.
func (b Batch) twin(ctx context.Context, content string) (string, error) {
	org := b.Status.GetOrg()
	if err := b.DB.Exec(ctx, `INSERT INTO batch_contents (org, content, batch) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, org, content, b.reference()); err != nil {
		return "", err
	}
	others, err := store.All(ctx, b.DB, store.Value[process.Reference], `SELECT batch FROM batch_contents WHERE org = $1 AND content = $2 AND batch <> $3`,
		org, content, b.reference())
	if err != nil {
		return "", err
	}
	records, err := b.DB.Records(ctx, others)
	for _, other := range slices.Backward(records) {
		if !process.Ended(other.Status) || other.GetState() == pb.State_STATE_COMPLETED {
			return other.GetId(), nil
		}
	}
	return "", err
}

// Filter narrows a list of items. A zero field matches everything.
type Filter struct {
	State    pb.State
	Flagged  bool
	AfterRow int32
}

// Items lists a batch's items in the order of their rows, as its org may see them.
func Items(ctx context.Context, db *store.DB, s *pb.Status, f Filter, limit int) (items []*pb.Item, err error) {
	b, invalid, anyState := Batch{db, s}, s.GetBatch().GetProblem() != "", f.State == pb.State_STATE_UNSPECIFIED
	condition := "TRUE"
	switch {
	case s.GetBatch().GetTotal() == nil:
		// The file has not been read to its end.
		return nil, nil
	case f.Flagged:
		condition = "flagged"
	case invalid && f.State == pb.State_STATE_REJECTED:
		condition = "problem <> ''"
	case !invalid && !anyState:
		records, err := db.Items(ctx, b.reference(), f.State, f.AfterRow, limit)
		return convert(records, func(r store.Record) *pb.Item { return batches.ItemOf(r.Status) }), err
	}
	for len(items) < limit {
		rows, err := b.rows(ctx, condition, f.AfterRow, limit)
		if err != nil || len(rows) == 0 {
			return items, err
		}
		f.AfterRow = rows[len(rows)-1].GetInBatch().GetRow()
		page := convert(rows, row.item)
		if !invalid {
			if page, err = b.asTheyStand(ctx, rows); err != nil {
				return nil, err
			}
		}
		items = append(items, slices.DeleteFunc(page, func(item *pb.Item) bool { return !anyState && item.GetState() != f.State })...)
	}
	return items[:limit], nil
}

// item is the row as an item of an invalid batch.
func (r row) item() *pb.Item {
	item := batches.ItemOf(r.Status)
	item.State, item.Reason, item.Problem = pb.State_STATE_CANCELLED, pb.Reason_REASON_BATCH_INVALID, r.problem
	if r.problem != "" {
		item.State = pb.State_STATE_REJECTED
	}
	return item
}

// asTheyStand takes each row's record, if it has one yet.
func (b Batch) asTheyStand(ctx context.Context, rows []row) ([]*pb.Item, error) {
	statuses := convert(rows, func(r row) *pb.Status { return batches.Open(b.Status, r.Status) })
	records, err := b.DB.Records(ctx, referencesOf(statuses))
	recorded := map[string]*pb.Status{}
	for _, r := range records {
		recorded[r.GetReference()] = r.Status
	}
	return convert(statuses, func(s *pb.Status) *pb.Item { return batches.ItemOf(cmp.Or(recorded[s.GetReference()], s)) }), err
}
