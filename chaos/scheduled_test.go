package chaos

import (
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// onTheDay is in the memo of all that is scheduled, by which the partner knows one that comes too soon.
const onTheDay = "on the day"

// scheduledErrands take turns in the first third of a campaign. They all fall due at its one midnight.
var scheduledErrands = []func(*errand){
	(*errand).scheduleBatch,
	func(e *errand) { e.schedule(); e.follow(e.id) },
	func(e *errand) { e.schedule(testbed.Sanctioned); e.follow(e.id) },
	(*errand).scheduleAndCancel,
}

// midnightOf comes in the middle of a campaign of so many processes, while faults still fall.
func midnightOf(processes int) testbed.Midnight {
	return testbed.MidnightIn(15*time.Second + time.Duration(processes)*35*time.Millisecond)
}

func (e *errand) schedule(changes ...func(*pb.Payment)) {
	p := testbed.Payment(append(changes, testbed.Memo(onTheDay), e.midnight.Due, testbed.ToAccountOf(e.id))...)
	p.Beneficiary.Name += " " + e.id
	e.begin(e.maker, &pb.StartRequest{Id: e.id, Process: &pb.StartRequest_Payment{Payment: p}})
}

// scheduleAndCancel races the payment's timer.
func (e *errand) scheduleAndCancel() {
	e.schedule()
	e.pause(time.Until(e.midnight.At) - 200*time.Millisecond)
	e.race(time.Second, e.cancellation())
	e.follow(e.id)
}

func (e *errand) scheduleBatch() {
	s := e.sandboxSheet(8)
	for i := range s.rows {
		s.rows[i].memo += " " + onTheDay
	}
	e.runBatch(batchRun{sheet: s, executeOn: e.midnight.Day(), verdict: process.Approve})
}
