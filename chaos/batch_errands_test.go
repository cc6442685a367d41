package chaos

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.temporal.io/api/serviceerror"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// batchRun is a sheet, and what people do to its batch.
type batchRun struct {
	sheet
	executeOn string
	// verdict is the approver's, and afterwards is what happens once that is given.
	verdict    pb.Verdict
	afterwards func(*errand)
}

func (e *errand) payBatch() { e.runBatch(batchRun{sheet: e.sandboxSheet(8), verdict: process.Approve}) }

// payBatchAndKill has more rows than are sent at once, and the workers die with the later ones in flight.
func (e *errand) payBatchAndKill() {
	s := e.sandboxSheet(80)
	s.rows[70].memo = killInFlight
	e.runBatch(batchRun{sheet: s, verdict: process.Approve})
}

func (e *errand) payBatchByFile() {
	s := e.fileSheet("CHF")
	s.rows[0].name = "Sanctioned " + s.rows[0].name
	e.runBatch(batchRun{sheet: s, verdict: process.Approve})
}

func (e *errand) rejectBatch() {
	e.runBatch(batchRun{sheet: e.sandboxSheet(5), verdict: process.Reject})
}

// cancelBatch races the approval, or else the first send.
func (e *errand) cancelBatch() {
	e.runBatch(batchRun{sheet: e.sandboxSheet(5), verdict: oneOf(e.Rand, process.Cancel, process.Approve), afterwards: func(e *errand) {
		e.race(20*time.Millisecond, e.cancellation())
	}})
}

func (e *errand) terminateBatch() {
	e.runBatch(batchRun{sheet: e.sandboxSheet(8), verdict: process.Approve, afterwards: (*errand).terminate})
}

// terminate ends the errand's workflow behind Sluice's back, unless it has ended by itself.
func (e *errand) terminate() {
	e.promises.locked(func() { e.promises.terminated[e.id] = true })
	e.pause(time.Duration(e.Int64N(int64(500 * time.Millisecond))))
	err := e.persist(func(ctx context.Context, _ door) error {
		err := e.temporal.TerminateWorkflow(ctx, "demo/"+e.id, "", "by hand")
		if _, ended := errors.AsType[*serviceerror.NotFound](err); ended {
			return nil
		} else if err == nil {
			e.mishaps.add("batch's workflow terminated")
		}
		return err
	})
	if err != nil {
		e.found(checkAnswers, "terminating %s: %v", e.id, err)
	}
}

// runBatch sees a batch to its end, and then each row that has become a payment.
func (e *errand) runBatch(run batchRun) {
	file, err := e.upload(run.csv())
	if err != nil {
		e.found(checkAnswers, "the upload of %s: %v", e.id, err)
		return
	}
	e.promises.locked(func() { e.promises.sheets[e.id] = run.sheet })
	batch := &pb.Batch{Account: run.account, File: file, Scheme: run.scheme, ExecuteOn: run.executeOn, RequireApproval: true}
	e.begin(e.maker, &pb.StartRequest{Id: e.id, Process: &pb.StartRequest_Batch{Batch: batch}})

	decided := false
	e.watch(e.id, func(s *pb.Status) bool {
		switch wait := s.GetWait(); {
		case wait.GetKind() == pb.Wait_WAIT_APPROVAL && !decided:
			decided = true
			return e.decideBatch(run, s)
		case wait.GetKind() == pb.Wait_WAIT_APPROVAL && refusedApproval(s) != nil:
			// A termination has overtaken it, and the new workflow asks again.
			e.race(time.Millisecond, ballot{e.approvers[0], testbed.VerdictOn(s, run.verdict)})
		case wait.GetKind() == pb.Wait_WAIT_RESOLUTION && slices.Contains(wait.GetAllowedVerdicts(), process.Retry):
			e.race(time.Millisecond, ballot{e.operators[0], testbed.VerdictOn(s, process.Retry)})
		}
		return true
	})
	e.followApart()
}

// decideBatch drops two rows: one in good time, and one in a race with the verdict. It reports whether there is more to come.
func (e *errand) decideBatch(run batchRun, s *pb.Status) bool {
	items := e.items(e.id)
	if len(items) != len(run.rows) {
		e.found(checkBatches, "%s asks for approval with %d of its %d rows", e.id, len(items), len(run.rows))
		return false
	}
	drop := func(item *pb.Item) ballot {
		e.mishaps.add("row dropped, or too late")
		return ballot{e.maker, &pb.DecideRequest{Id: item.GetReference(), Verdict: process.Cancel}}
	}
	e.race(time.Millisecond, drop(items[len(items)-1]))
	verdict := ballot{e.approvers[0], testbed.VerdictOn(s, run.verdict)}
	if run.verdict == process.Cancel {
		verdict = e.cancellation()
	}
	e.race(200*time.Millisecond, verdict, drop(items[len(items)-2]))
	if run.afterwards != nil {
		run.afterwards(e)
	}
	return true
}

// followApart has people attend to the rows that have become payments, as they do to any other.
func (e *errand) followApart() {
	apart := slices.DeleteFunc(e.items(e.id), func(item *pb.Item) bool { return item.GetPayment() == "" })
	testbed.Concurrently(len(apart), func(i int) {
		id := apart[i].GetPayment()
		own := &errand{campaign: e.campaign, Rand: e.dice(id), id: id, number: e.number, decisions: e.decisions}
		e.mishaps.add("row that became a payment")
		if s, _ := e.read(&pb.GetStatusRequest{Id: id}); e.houseOf(s) != nil {
			own.seeItSent()
		} else {
			own.follow(id)
		}
	})
}

func (c *campaign) items(id string) (all []*pb.Item) {
	for req := (&pb.ListItemsRequest{Org: "demo", Id: id, PageSize: 50}); ; {
		page, err := rpc(c, c.operators[0], pb.NewBatchServiceClient, pb.BatchServiceClient.ListItems, req)
		if err != nil {
			c.found(checkAnswers, "ListItems %s: %v", id, err)
		}
		all = append(all, page.GetItems()...)
		if req.PageToken = page.GetNextPageToken(); req.GetPageToken() == "" {
			return all
		}
	}
}
