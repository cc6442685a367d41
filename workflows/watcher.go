package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/watchruns"
	"github.com/sluice-gateway/sluice/internal/platform/watcher"
	"github.com/sluice-gateway/sluice/internal/process"
)

func init() { Define(watchruns.Kind{}, Watcher) }

// Watcher looks at the platform once, and tells the operators if something is wrong.
func Watcher(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		if r.resume() {
			return process.Rejected(pb.Reason_REASON_TERMINATED)
		}
		w := watch{run: r, report: status.GetWatcher()}
		said, ending := w.investigate()
		// The facts have the last word, also when the planner had none.
		verdict := must(do[watcher.Verdict](r, step{name: pb.Step_STEP_JUDGE, options: whileAlive}, watching.JudgeFinding, said))
		w.report.Severity, w.report.Finding = verdict.Severity, verdict.Text

		switch {
		case verdict.Severity == pb.Severity_SEVERITY_CLEAR:
			w.report.Alert = pb.Alert_ALERT_NOT_NEEDED
		case !verdict.Unreported:
			w.report.Alert = pb.Alert_ALERT_ALREADY_POSTED
		case verdict.Severity != pb.Severity_SEVERITY_CRITICAL:
			w.report.Alert = w.post(verdict)
		case !w.approval():
			w.report.Alert = pb.Alert_ALERT_NOT_APPROVED
			return *r.stop
		default:
			w.report.Alert = w.postApproved(verdict)
		}
		return ending
	})
}

type watch struct {
	*run
	report *pb.Watcher
}

// investigate lets the planner use tools until it reports. If it does not, the ending says why.
func (w watch) investigate() (*watcher.Finding, process.Ending) {
	for w.report.GetSteps() < w.report.GetMaxSteps() && w.report.GetTokens() < w.report.GetMaxTokens() {
		number := w.report.GetSteps() + 1
		reply, err := do[watcher.Reply](w.run, step{name: pb.Step_STEP_THINK, options: askModel}, watching.Think, number, w.report.GetInstruction())
		if err != nil {
			w.report.Problem = cause(err)
			return nil, process.Rejected(pb.Reason_REASON_PLANNER_FAILED)
		}
		w.report.Planner, w.report.Steps, w.report.Tokens = reply.Planner, number, w.report.GetTokens()+reply.Tokens
		w.status.Version++
		if reply.Finding != nil {
			return reply.Finding, process.Completed
		}
		for i := range reply.Calls {
			must(do[struct{}](w.run, step{name: pb.Step_STEP_USE_TOOL, options: whileAlive}, watching.UseTool, number, i))
		}
	}
	w.report.Problem = fmt.Sprintf("the planner had not reported after %d steps and %d tokens", w.report.GetSteps(), w.report.GetTokens())
	return nil, process.Rejected(pb.Reason_REASON_PLANNER_LIMIT)
}

func (w watch) approval() bool {
	d := w.waitOrExpire(pb.Reason_REASON_APPROVAL_EXPIRED,
		wait{kind: pb.Wait_WAIT_APPROVAL, verdicts: yesOrNo, timeout: w.status.GetPolicy().GetApprovalTimeout().AsDuration()})
	if d.GetVerdict() == process.Reject {
		w.stopWith(process.StoppedBy(d))
	}
	return !w.stopped()
}

// postApproved looks again first, since an approval can take an hour.
func (w watch) postApproved(verdict watcher.Verdict) pb.Alert {
	if w.has(freshAlert) {
		verdict = must(do[watcher.Verdict](w.run, step{name: pb.Step_STEP_JUDGE, options: whileAlive}, watching.RecheckAlert, verdict))
		if verdict.Severity == pb.Severity_SEVERITY_CLEAR {
			return pb.Alert_ALERT_PROBLEM_GONE
		}
		w.report.Severity, w.report.Finding = verdict.Severity, verdict.Text
	}
	return w.post(verdict)
}

func (w watch) post(verdict watcher.Verdict) pb.Alert {
	posting := step{name: pb.Step_STEP_ALERT, options: within(time.Hour)}
	alert, err := do[pb.Alert](w.run, posting, watching.PostAlert, process.KeyOf(w.status).ID, process.ReferenceOf(w.status), verdict)
	if err != nil {
		return pb.Alert_ALERT_UNDELIVERED
	}
	return alert
}

// Tick is what the schedule starts. A run needs a claim first, as every process does.
func Tick(ctx workflow.Context) error {
	ctx = workflow.WithActivityOptions(ctx, writeOrGiveUp)
	return workflow.ExecuteActivity(ctx, watching.ClaimScheduled, workflow.GetInfo(ctx).WorkflowStartTime).Get(ctx, nil)
}
