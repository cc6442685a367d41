package chaos

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// surveyItems adds the records that List leaves out, so that every check of a payment holds for an item too.
func (c *campaign) surveyItems(a *aftermath) {
	listed := map[string]bool{}
	for _, s := range a.processes {
		listed[s.GetReference()] = true
	}
	for _, batch := range a.processes {
		if batch.GetBatch() == nil {
			continue
		}
		a.items[batch.GetId()] = c.items(batch.GetId())
		for _, item := range a.items[batch.GetId()] {
			if !listed[item.GetReference()] {
				s, err := c.read(&pb.GetStatusRequest{Id: item.GetReference()})
				require.NoError(c.t, err, "%v", item)
				a.processes = append(a.processes, s)
			}
		}
	}
}

// wasGiven reports whether a process has applied a verdict.
func wasGiven(s *pb.Status, verdict pb.Verdict) bool {
	return slices.ContainsFunc(s.GetDecisions(), func(d *pb.Decision) bool { return d.GetVerdict() == verdict && d.GetOutcome() == process.Applied })
}

// refusedApproval is the first answer to an approval that was refused, or nil.
func refusedApproval(s *pb.Status) *pb.Decision {
	for _, d := range s.GetDecisions() {
		if d.GetWait() == pb.Wait_WAIT_APPROVAL && d.GetOutcome() == process.Refused {
			return d
		}
	}
	return nil
}

func (c *campaign) checkBatches(a aftermath) {
	for id, written := range c.promises.sheets {
		batch, err := c.read(&pb.GetStatusRequest{Id: id})
		items := a.items[id]
		if err != nil || !process.Ended(batch) || len(items) != len(written.rows) {
			c.found(checkBatches, "%s has %d items for %d rows, and is at %s (%v)", id, len(items), len(written.rows), testbed.Story(batch), err)
			continue
		}
		if d := refusedApproval(batch); d != nil && batch.GetRecoveries() == 0 && !wasGiven(batch, process.Cancel) {
			c.found(checkObeyed, "%s showed its approval as open, and refused %v", id, d)
		}
		for i, r := range written.rows {
			item, s := items[i], a.byName[items[i].GetReference()]
			if item.GetId() != r.id || money.Of(item.GetAmount()) != r.amount || money.Of(s.GetPayment().GetAmount()) != r.amount ||
				s.GetPayment().GetBeneficiary().GetName() != r.name || item.GetState() != s.GetState() {
				c.found(checkBatches, "%s has the row %v as %v, and its record is %s", id, r, item, endingOf(s))
			}
			c.checkRow(batch, s, a.transfers[s.GetReference()])
		}
		c.checkCounts(batch.GetId(), batch.GetBatch(), items)
	}
}

// checkRow wants a row paid, by the bank's own books, unless something known has stopped it.
func (c *campaign) checkRow(batch, item *pb.Status, made []rail.Answer) {
	approved := wasGiven(batch, process.Approve) && !wasGiven(batch, process.Cancel)
	switch {
	case !approved || wasGiven(item, process.Cancel):
		if made != nil {
			c.found(checkObeyed, "%s was sent, though it was dropped or its batch was stopped: %s", item.GetId(), testbed.Story(batch))
		}
	case process.Carrier(item) == "":
		// It has become a payment, and people have had their say.
	case made == nil || payments.Paid(item) != made[0].Left():
		c.found(checkRows, "%s is %s, and the bank has %v", item.GetId(), endingOf(item), made)
	}
}

func (c *campaign) checkCounts(id string, batch *pb.Batch, items []*pb.Item) {
	type sum struct{ count, minor int64 }
	var all sum
	counted, said := map[pb.State]sum{}, map[pb.State]sum{}
	for _, item := range items {
		add := func(s sum) sum { return sum{s.count + 1, s.minor + minorOf(item.GetAmount())} }
		all, counted[item.GetState()] = add(all), add(counted[item.GetState()])
	}
	for _, t := range batch.GetStates() {
		said[t.GetState()] = sum{int64(t.GetCount()), minorOf(t.GetTotal())}
	}
	if whole := (sum{int64(batch.GetCount()), minorOf(batch.GetTotal())}); whole != all || !maps.Equal(counted, said) {
		c.found(checkBatches, "%s says %v and %v, and its items are %v and %v", id, whole, said, all, counted)
	}
}
