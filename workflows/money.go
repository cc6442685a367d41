package workflows

import (
	"fmt"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

// closeWith runs the ledger step that is meant to end the process. If the ledger answers as expected,
// the process has ended when this returns, and the step has written its final record.
//
// A local step moves the money before the history says so, and runs again if its workflow task is lost. So only a
// movement may be local whose input the history has fixed, and whose key gives a second run the first one's answer.
// If it fails, it may still have worked, and an ordinary activity finds out.
func (r *run) closeWith(s step, c activities.Closing, activity any, args ...any) (ledger.Result, error) {
	process.BeginStep(r.status, s.name, r.now())
	var sent int64
	try := func() (ledger.Receipt, error) {
		c.HistoryLength, sent = r.historyLength(), r.status.GetVersion()
		return await[ledger.Receipt](r, s, false, activity, append(args, c, r.unsaved())...)
	}
	receipt, err := try()
	if err != nil && s.local {
		s.local = false
		receipt, err = try()
	}
	r.note(receipt)
	if receipt.Result != c.Expect {
		if receipt.Result.IsRefusal() {
			r.status.Timeline[len(r.status.GetTimeline())-1].LastError = "the ledger refused: " + string(receipt.Result)
		}
		process.CloseCurrent(r.status, r.now())
		return receipt.Result, err
	}
	quiet := r.status.GetVersion() == sent
	r.end(c.Ending, receipt.At)
	r.saved = sent
	if quiet {
		r.saved = r.status.GetVersion()
	}
	return receipt.Result, nil
}

// mustMove is closeWith for a movement that must be made. If the ledger will not take it, the process
// is FAILED until an operator has it tried again.
func (r *run) mustMove(s step, c activities.Closing, activity any, args ...any) ledger.Result {
	for {
		if result, err := r.closeWith(s, c, activity, args...); err == nil {
			return result
		}
		r.resolve(pb.Reason_REASON_RECORDING_FAILED, process.Retry)
	}
}

// try tells one try at a movement from the next.
func (r *run) try() string {
	return fmt.Sprintf("%d.%d", r.status.GetRecoveries(), len(r.status.GetTimeline()))
}

func (r *run) note(receipt ledger.Receipt) {
	process.AddEntries(r.status, ledger.Protos(receipt.Entries))
}

var untilCredited = activities.Closing{Expect: ledger.Credited, Ending: process.Completed}
