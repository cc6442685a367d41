package display_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	_ "github.com/sluice-gateway/sluice/internal/kinds"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func TestHistoryIsInOrderWithinASecondAndWhatNamesNobody(t *testing.T) {
	t.Parallel()
	at := func(ms int64) *timestamppb.Timestamp { return timestamppb.New(time.UnixMilli(ms)) }
	const approval = pb.Wait_WAIT_APPROVAL
	events := display.History(&pb.Status{
		StartedBy: "alice", StartedThrough: []string{"billing"}, StartedAt: at(0),
		Timeline: []*pb.TimelineItem{{Wait: approval, WaitId: "1", StartedAt: at(1)}, {Step: pb.Step_STEP_SCREEN, StartedAt: at(3), LastError: "Ada"}},
		Decisions: []*pb.Decision{{
			Time: at(2), Wait: approval, Verdict: process.Approve, Outcome: pb.Outcome_OUTCOME_REFUSED,
			Actor: &pb.Actor{Subject: "bob"}, Comment: "for Ada", Refusal: &pb.Refusal{Message: "not by bob"},
		}},
	})
	var lines [][]string
	for _, e := range events {
		lines = append(lines, []string{e.What, e.Who, e.Detail})
	}
	assert.Equal(t, [][]string{
		{"started", "alice through billing", ""},
		{"wait for approval", "", ""},
		{"approval: approved (refused)", "bob", "not by bob · for Ada"},
		{"screen", "", "Ada"},
	}, lines)
}

func TestAReturnFollowsItsPaymentsCompletionAtItsOwnTime(t *testing.T) {
	t.Parallel()
	paid, back := time.Unix(100, 0).UTC(), time.Unix(900, 0).UTC()
	s := &pb.Status{Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: &pb.Payment{Amount: &pb.Money{Value: "1.00", Currency: "EUR"}}}}
	process.End(s, process.Completed, paid)
	payments.MarkReturned(s, &pb.Status{Id: "r1"}, 100, back)
	assert.Equal(t, []display.Event{{Time: paid, Type: "end", What: "completed"}, {Time: back, Type: "end", What: "returned", Detail: "r1"}}, display.History(s)[1:])
	s.Org = "demo"
	assert.Equal(t, back, process.Events(s, nil, time.Now())[0].GetTimestamp().AsTime())
}

func TestAnEarlyVerdictKeepsItsTimeAndFollowsItsWait(t *testing.T) {
	t.Parallel()
	at := func(ms int64) *timestamppb.Timestamp { return timestamppb.New(time.UnixMilli(ms)) }
	const settlement = pb.Wait_WAIT_SETTLEMENT
	events := display.History(&pb.Status{
		StartedAt: at(0),
		Timeline: []*pb.TimelineItem{
			{Step: pb.Step_STEP_SUBMIT, StartedAt: at(1), EndedAt: at(5)}, {Wait: settlement, WaitId: "1", StartedAt: at(5), EndedAt: at(5)},
			{Step: pb.Step_STEP_RECORD, StartedAt: at(5)},
		},
		Decisions: []*pb.Decision{{Time: at(3), Wait: settlement, Verdict: process.Approve, Outcome: process.Applied}},
	})
	var lines []string
	for _, e := range events {
		lines = append(lines, e.What)
	}
	assert.Equal(t, []string{"started", "submit", "wait for settlement", "settlement: settled", "record"}, lines)
	assert.Equal(t, at(3).AsTime(), events[3].Time)
}
