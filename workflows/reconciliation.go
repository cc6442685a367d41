package workflows

import (
	"go.temporal.io/sdk/workflow"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/reconciliations"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
)

// rowsPerStep keeps the history of the largest file to a few thousand events.
const rowsPerStep = 20_000

func init() { Define(reconciliations.Kind{}, Reconciliation) }

// Reconciliation checks the ledger against a statement. It moves no money: an operator does that by a case.
func Reconciliation(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		r.resume()
		report, reference := status.GetReconciliation(), process.ReferenceOf(status)
		long := func(name pb.Step) step { return step{name: name, options: whileAlive} }

		loaded := must(do[reconcile.Loaded](r, long(pb.Step_STEP_READ), reports.LoadStatement, reference, report))
		if report.Problem = loaded.Problem; loaded.Problem != "" {
			return process.Rejected(pb.Reason_REASON_STATEMENT_UNREADABLE)
		}
		report.Lines, report.Pending = loaded.Transfers, loaded.Pending

		for done := int64(0); done < loaded.Rows; done += rowsPerStep {
			report.Checked = min(done, loaded.Transfers)
			status.Version++
			must(do[struct{}](r, long(pb.Step_STEP_MATCH), reports.MatchLines, reference, done, done+rowsPerStep))
		}
		report.Tally = must(do[*pb.Tally](r, long(pb.Step_STEP_REPORT), reports.FinishReport, reference, loaded))
		report.Checked = loaded.Transfers

		for report.GetTally().GetOpenBreaks() > 0 {
			d := r.wait(wait{kind: pb.Wait_WAIT_RESOLUTION, verdicts: []pb.Verdict{process.Approve}})
			report.Tally = must(do[*pb.Tally](r, long(pb.Step_STEP_REPORT), reports.ResolveBreaks, reference, d))
		}
		return process.Completed
	})
}
