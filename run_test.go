package sluice

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// These tests skip time. The record and the steps are real; e2e/standing_order_test.go has the real payments.

// trial is a message that is no kind's yet. Its payment.rail is a found field, and payment.listVersion is for staff too.
type trial = *pb.StartRequest

var trialSpec = Spec[trial]{
	Name: "trial", About: "Try things.", Summary: trial.GetId, Money: trial.GetId,
	Steps: map[string]Step[trial]{
		"flaky": func(ctx context.Context, key Key, m trial) error {
			if m.GetPayment().Rail += key.Org + "/" + key.ID; activity.GetInfo(ctx).Attempt < 3 {
				return errors.New("not yet")
			}
			return Final(nil)
		},
		"doomed": func(context.Context, Key, trial) error { return fmt.Errorf("asking: %w", Final(errors.New("never"))) },
		"down":   func(context.Context, Key, trial) error { return errors.New("down") },
	},
}

func TestMain(m *testing.M) {
	process.Register(Define(trialSpec, nil).kind)
	storetest.Main(m)
}

type rig struct {
	*testsuite.TestWorkflowEnvironment
	t      *testing.T
	db     *store.DB
	status *pb.Status
	paid   []string
}

func ask(message trial) (*pb.Status, error) {
	content, err := anypb.New(message)
	if err != nil {
		return nil, err
	}
	s, err := process.Asked(&pb.StartRequest{Org: "demo", Id: "t", Process: &pb.StartRequest_Custom{Custom: content}}, process.Caller{Subject: "alice"})
	if err != nil {
		return nil, err
	}
	return s, process.Check(s)
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	s, err := ask(&pb.StartRequest{Process: &pb.StartRequest_Payment{Payment: &pb.Payment{}}})
	require.NoError(t, err)
	var world process.World
	world.Approval = 24 * time.Hour
	require.NoError(t, process.KindOf(s).Admit(t.Context(), s, world))
	r := &rig{t: t, db: storetest.Open(t), status: s}
	require.NoError(t, r.db.Write(t.Context(), func(tx store.Tx) error { _, err := tx.Claim(t.Context(), s); return err }))
	r.newRun()
	return r
}

func (r *rig) newRun() {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	r.TestWorkflowEnvironment = suite.NewTestWorkflowEnvironment().SetDataConverter(temporalclient.Plain)
	r.RegisterActivity(&activities.Records{DB: r.db})
	r.RegisterActivity(new(activities.Custom).RunStep)
	r.RegisterActivityWithOptions(func(p *pb.Status) error { r.paid = append(r.paid, p.GetId()); return nil }, activity.RegisterOptions{Name: "StartPayment"})
}

// run returns the record that the story leaves.
func (r *rig) run(story func(*Run[trial]) Ending) *pb.Status {
	r.t.Helper()
	r.RegisterWorkflowWithOptions(Define(trialSpec, story).workflow, workflow.RegisterOptions{Name: "trial"})
	r.ExecuteWorkflow("trial", r.status)
	record, err := r.db.Record(r.t.Context(), process.KeyOf(r.status))
	require.NoError(r.t, err)
	return record.Status
}

func (r *rig) decision(by string, verdict pb.Verdict) *pb.Decision {
	d := &pb.Decision{
		Reference: r.status.GetReference(), DecisionId: r.Now().String(), Actor: &pb.Actor{Subject: by, Org: "demo"},
		Time: timestamppb.New(r.Now()), Verdict: verdict,
	}
	if verdict != process.Cancel {
		d.Wait = pb.Wait_WAIT_APPROVAL
	}
	return d
}

func (r *rig) decideAfter(delay time.Duration, by string, verdict pb.Verdict) {
	r.RegisterDelayedCallback(func() { r.SignalWorkflow(process.DecideSignal, r.decision(by, verdict)) }, delay)
}

func endOf(s *pb.Status) process.Ending {
	return process.Ending{State: s.GetState(), Reason: s.GetReason()}
}

func trialOf(t *testing.T, s *pb.Status) *pb.Payment {
	t.Helper()
	message := &pb.StartRequest{}
	require.NoError(t, s.GetCustom().UnmarshalTo(message))
	return message.GetPayment()
}

// approveAndPay ignores what it is told, as a careless workflow would.
func approveAndPay(run *Run[trial]) Ending {
	for _, key := range []string{"1", "2"} {
		run.Approval()
		run.Pay(key, &pb.Payment{})
	}
	return Completed
}

func TestEachApprovalIsAskedAnewOfSomeoneElse(t *testing.T) {
	r := newRig(t)
	r.decideAfter(time.Hour, "alice", process.Approve)
	r.decideAfter(2*time.Hour, "bob", process.Approve)
	r.decideAfter(3*time.Hour, "bob", process.Reject)
	assert.Equal(t, process.Rejected(pb.Reason_REASON_APPROVAL_REJECTED), endOf(r.run(approveAndPay)))
	assert.Equal(t, []string{"t~1"}, r.paid)
}

func TestTheSlowerApproverDoesNotAnswerTheNextWait(t *testing.T) {
	r := newRig(t)
	var slow *pb.Decision
	r.RegisterDelayedCallback(func() { slow = r.decision("carl", process.Approve) }, time.Hour-time.Second)
	r.decideAfter(time.Hour, "bob", process.Approve)
	r.RegisterDelayedCallback(func() { r.SignalWorkflow(process.DecideSignal, slow) }, time.Hour+time.Second)
	assert.Equal(t, process.Rejected(pb.Reason_REASON_APPROVAL_EXPIRED), endOf(r.run(approveAndPay)))
	assert.Equal(t, []string{"t~1"}, r.paid)
}

func TestACancellationWhoseSignalIsLateStopsTheNextPayment(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.db.Write(t.Context(), func(tx store.Tx) error {
		_, _, err := tx.Accept(t.Context(), process.ReferenceOf(r.status), r.decision("alice", process.Cancel))
		return err
	}))
	assert.Equal(t, process.Cancelled, endOf(r.run(func(run *Run[trial]) Ending { run.Pay("1", &pb.Payment{}); return Continue })))
	assert.Empty(t, r.paid)
}

func TestAStepIsTriedUntilItWorksOrIsFinal(t *testing.T) {
	s := newRig(t).run(func(run *Run[trial]) Ending {
		if run.Step("flaky") {
			run.Message().GetPayment().ListVersion = "for staff"
		}
		run.Step("doomed")
		return Completed
	})
	assert.Equal(t, process.Rejected(pb.Reason_REASON_STEP_FAILED), endOf(s))
	assert.Equal(t, "demo/t", trialOf(t, s).GetRail(), "only the attempt that worked is kept")
	assert.Equal(t, "for staff", trialOf(t, s).GetListVersion())
	assert.Equal(t, "asking: never", s.GetTimeline()[1].GetLastError())

	process.Show(s, process.Caller{Org: "demo", Roles: []process.Role{process.Viewer}}, time.Now())
	assert.Empty(t, trialOf(t, s).GetListVersion())
	assert.Equal(t, "the doomed step failed", s.GetTimeline()[1].GetLastError())
}

func TestAFailingStepCanBeCancelled(t *testing.T) {
	r := newRig(t)
	r.decideAfter(time.Second, "alice", process.Cancel)
	assert.Equal(t, process.Cancelled, endOf(r.run(func(run *Run[trial]) Ending { run.Step("down"); return Completed })))
}

func TestAWorkflowCannotChangeTheRequestOrGrowWithoutBound(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*pb.Payment){
		"lacks the option sluice.v1.found": func(p *pb.Payment) { p.Memo = "other" },
		"the limit is 65536":               func(p *pb.Payment) { p.Rail = strings.Repeat("x", 1<<16) },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			r.run(func(run *Run[trial]) Ending { change(run.Message().GetPayment()); return Completed })
			require.ErrorContains(t, r.GetWorkflowError(), want)
		})
	}
}

func TestWaitsAreCountedAndToldOfAcrossRuns(t *testing.T) {
	r := newRig(t)
	for range 3 {
		r.run(func(run *Run[trial]) Ending {
			for range 30 {
				run.WaitUntil(run.Now().Add(30 * 24 * time.Hour))
			}
			return Continue
		})
		next, ok := errors.AsType[*workflow.ContinueAsNewError](r.GetWorkflowError())
		require.True(t, ok, r.GetWorkflowError())
		r.status = &pb.Status{}
		require.NoError(t, temporalclient.Plain.FromPayloads(next.Input, r.status))
		r.newRun()
	}
	require.Len(t, r.status.GetTimeline(), 40)
	assert.Equal(t, "90", r.status.GetTimeline()[39].GetWaitId())
	events, err := r.db.Events(t.Context(), "demo", 0, 1000)
	require.NoError(t, err)
	assert.Len(t, events, 90)
}

func TestStartRefusesWhatTheKindCannotKeep(t *testing.T) {
	t.Parallel()
	newer := &pb.Payment{}
	newer.ProtoReflect().SetUnknown([]byte{0xf8, 0x07, 0x01})
	for want, payment := range map[string]*pb.Payment{
		"custom.rail: is output only": {Rail: "mine"},
		"the limit is 32768":          {Memo: strings.Repeat("x", 1<<15)},
		"has a field that":            newer,
	} {
		_, err := ask(&pb.StartRequest{Process: &pb.StartRequest_Payment{Payment: payment}})
		require.ErrorContains(t, err, want)
	}
}
