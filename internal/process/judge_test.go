package process_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	approval, compliance   = pb.Wait_WAIT_APPROVAL, pb.Wait_WAIT_COMPLIANCE
	settlement, resolution = pb.Wait_WAIT_SETTLEMENT, pb.Wait_WAIT_RESOLUTION
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// payment is one of alice's, which her backend started, after some changes.
func payment(changes ...func(*pb.Status)) *pb.Status {
	s := &pb.Status{
		Kind: pb.Kind_KIND_PAYMENT, StartedBy: "alice", StartedThrough: []string{"billing"}, Cancellable: true,
		Policy: &pb.Policy{Approvals: 2}, Process: &pb.Status_Payment{Payment: &pb.Payment{Hits: []*pb.Hit{{Id: "7"}}}},
	}
	for _, change := range changes {
		change(s)
	}
	return s
}

func waiting(kind pb.Wait, reason pb.Reason) func(*pb.Status) {
	return func(s *pb.Status) {
		s.Cancellable = kind == approval || kind == compliance
		process.OpenWait(s, &pb.OpenWait{
			Kind: kind, AllowedVerdicts: []pb.Verdict{process.Approve, process.Reject}, Deadline: timestamppb.New(noon.Add(time.Hour)),
		}, reason, noon)
	}
}

func by(subject string, wait pb.Wait, verdict pb.Verdict, changes ...func(*pb.Decision)) *pb.Decision {
	d := &pb.Decision{Actor: &pb.Actor{Subject: subject, Org: "demo"}, Wait: wait, Verdict: verdict, Time: timestamppb.New(noon.Add(time.Minute))}
	for _, change := range changes {
		change(d)
	}
	return d
}

func TestJudge(t *testing.T) {
	t.Parallel()
	const none, yes, no = pb.Reason_REASON_UNSPECIFIED, process.Approve, process.Reject
	var (
		approvedByBob = func(s *pb.Status) {
			s.Decisions = append(s.Decisions, by("bob", approval, yes, func(d *pb.Decision) { d.Outcome = process.Applied }))
		}
		ended      = func(s *pb.Status) { process.End(s, process.Completed, noon) }
		submitting = func(s *pb.Status) { s.Cancellable = false; process.BeginStep(s, pb.Step_STEP_SUBMIT, noon) }
		olgaAsked  = func(s *pb.Status) { s.GetPayment().ReleaseAskedBy = []string{"olga"} }
		at         = func(offset time.Duration) func(*pb.Decision) {
			return func(d *pb.Decision) { d.Time = timestamppb.New(noon.Add(offset)) }
		}
		named      = func(d *pb.Decision) { d.WaitId = "1" }
		partner    = func(d *pb.Decision) { d.Actor.Org, d.Actor.Partner = "", true }
		viaBilling = func(d *pb.Decision) { d.Actor.Through = []string{"billing"} }
		clears     = func(d *pb.Decision) { d.Clears = []string{"7"} }

		approving, reviewing = waiting(approval, none), waiting(compliance, none)
		unconfirmed          = waiting(resolution, pb.Reason_REASON_RELEASE_UNCONFIRMED)
	)
	for name, c := range map[string]struct {
		s    *pb.Status
		d    *pb.Decision
		want string
	}{
		"an approval":                       {payment(approving), by("bob", approval, yes), "applied"},
		"the starter's approval":            {payment(approving), by("alice", approval, yes), "own process"},
		"one through the starter's backend": {payment(approving), by("bob", approval, yes, viaBilling), "own process"},
		"the first approver again":          {payment(approving, approvedByBob), by("bob", approval, yes), "own process"},
		"the first approver's rejection":    {payment(approving, approvedByBob), by("bob", approval, no), "applied"},
		"a second approver":                 {payment(approving, approvedByBob), by("dana", approval, yes), "applied"},
		"an approval past the deadline":     {payment(approving), by("bob", approval, yes, at(2*time.Hour)), "deadline passed"},
		"a verdict that the wait lacks":     {payment(approving), by("bob", approval, process.Retry), "verdict not allowed"},
		"an early approval":                 {payment(), by("bob", approval, yes), "held"},
		"an early rejection":                {payment(approving), by("carol", compliance, no), "applied"},
		"a late review":                     {payment(reviewing), by("carol", compliance, yes, at(2*time.Hour)), "applied"},
		"a blind review":                    {payment(reviewing), by("carol", compliance, yes, at(-time.Minute)), "hits not cleared"},
		"a blind review that names the hit": {payment(reviewing), by("carol", compliance, yes, at(-time.Minute), clears), "applied"},
		"a cancellation":                    {payment(approving), by("alice", 0, process.Cancel), "applied"},
		"a cancellation during the send":    {payment(submitting), by("alice", 0, process.Cancel), "not cancellable"},
		"a callback during the send":        {payment(submitting), by("bank", settlement, yes, partner), "held"},
		"an operator who names no wait":     {payment(waiting(settlement, none)), by("olga", settlement, yes), "wait not open"},
		"an operator who names it":          {payment(waiting(settlement, none)), by("olga", settlement, yes, named), "applied"},
		"one operator's second release":     {payment(unconfirmed, olgaAsked), by("olga", resolution, no, named), "own process"},
		"that operator's change of mind":    {payment(unconfirmed, olgaAsked), by("olga", resolution, yes, named), "applied"},
		"another operator's release":        {payment(unconfirmed, olgaAsked), by("otto", resolution, no, named), "applied"},
		"the rail's word on that doubt":     {payment(unconfirmed, olgaAsked), by("bank", settlement, yes, partner), "applied"},
		"a rail's note":                     {payment(ended), by("bank", 0, process.Note, partner), "applied"},
		"a person's note":                   {payment(approving), by("olga", 0, process.Note), "verdict not allowed"},
		"anything after the end":            {payment(ended), by("carol", compliance, no), "process ended"},
		"a wait that was decided":           {payment(approvedByBob, ended), by("dana", approval, no), "already decided"},
	} {
		outcome, refusal := process.Judge(c.s, c.d)
		got := process.Word(outcome)
		if outcome == process.Refused {
			got = strings.TrimPrefix(process.Word(refusal.GetCause()), "cause ")
		}
		assert.Equal(t, c.want, got, name)
	}

	s := payment(approving, approvedByBob)
	assert.False(t, process.Closes(s, s.GetDecisions()[0]), "the first of two approvals leaves the wait open")
	approvedByBob(s)
	assert.True(t, process.Closes(s, s.GetDecisions()[1]))
}
