package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAnOutcomeThatWasToldOutlivesAWorkflowThatNeverRecordedIt(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.StartBatch("b", testbed.Payroll(1, 3), func(b *pb.Batch) { b.RequireApproval = true })
	s := w.Maker.AwaitWait("b", approval)
	// Only a recovery can now write a record.
	w.Exec("sluice.db", `CREATE TRIGGER broken BEFORE UPDATE OF status ON processes WHEN NEW.recoveries = OLD.recoveries BEGIN SELECT RAISE(ABORT, 'broken'); END`)
	w.Approver.Resolve(s, reject)
	w.Terminate(s)
	failed := w.Operator.AwaitFailure("b", pb.Reason_REASON_TERMINATED)
	require.Equal(t, []pb.Outcome{process.Applied}, testbed.Outcomes(failed))
	w.Exec("sluice.db", `DROP TRIGGER broken`)

	w.Operator.Resolve(failed, process.Retry)
	w.Maker.AwaitEnd("b", process.Rejected(pb.Reason_REASON_APPROVAL_REJECTED))
	w.AssertUntouched()
}
