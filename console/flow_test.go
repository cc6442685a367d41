package console

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// played builds a status from its JSON and a story. That has steps, and waits with any verdict after a colon.
// "!" marks a step that was refused, and "funds" is the wait for those. The last stays open unless the state is an ending.
func played(t *testing.T, kind, state, json, story string) *pb.Status {
	t.Helper()
	s, now := &pb.Status{}, time.Unix(0, 0)
	require.NoError(t, protojson.Unmarshal([]byte(`{"kind": "KIND_`+kind+`", `+json+`}`), s))
	for stage := range strings.FieldsSeq(strings.ToUpper(story)) {
		now = now.Add(time.Second)
		process.CloseCurrent(s, now)
		name, verdict, answered := strings.Cut(strings.TrimSuffix(stage, "!"), ":")
		switch wait := pb.Wait(pb.Wait_value["WAIT_"+name]); {
		case name == "FUNDS":
			process.AwaitFunds(s, now)
		case wait != pb.Wait_WAIT_UNSPECIFIED:
			if process.OpenWait(s, &pb.OpenWait{Kind: wait}, pb.Reason_REASON_UNSPECIFIED, now); answered {
				s.Decisions = append(s.Decisions, &pb.Decision{
					Wait: wait, Verdict: pb.Verdict(pb.Verdict_value["VERDICT_"+verdict]), Outcome: process.Applied, Time: timestamppb.New(now.Add(time.Millisecond)),
				})
			}
		default:
			process.BeginStep(s, pb.Step(pb.Step_value["STEP_"+name]), now)
		}
		if strings.HasSuffix(stage, "!") {
			process.Current(s).LastError = "refused"
		}
	}
	name, reason, _ := strings.Cut(state, " ")
	ending := process.Ending{State: pb.State(pb.State_value["STATE_"+name]), Reason: pb.Reason(pb.Reason_value["REASON_"+reason])}
	if s.State, s.Reason = ending.State, ending.Reason; name != "WAITING" && name != "FAILED" {
		process.End(s, ending, now.Add(time.Second))
	}
	return s
}

func TestEveryKindSaysOnlyWhatHappened(t *testing.T) {
	t.Parallel()
	const (
		hundred  = `{"value": "100.00", "currency": "EUR"}`
		order    = `"payment": {"account": "eur", "beneficiary": {"name": "Ada"}, "amount": ` + hundred
		unheld   = order + `}`
		held     = unheld + `, "entries": [{}]`
		payIn    = `"payIn": {"amount": ` + hundred + `}`
		fee      = `{"to": "demo/eur", "amount": ` + hundred + `}`
		released = "Released, and available in account eur"
		none     = process.NoMoney
	)
	marks := map[nodeState]string{nodeDone: "✓", nodeStopped: "✕", nodeFailed: "!", nodeCurrent: "…", nodeAhead: "○"}
	for _, c := range []struct{ kind, state, json, story, words, flow, money string }{
		{"PAYMENT", "COMPLETED", held, "reserve submit settlement:approve record", "Completed", "Reserve✓ Submit✓ Settlement✓ Record✓ Completed✓", "Paid to Ada"},
		{"PAYMENT", "REJECTED INSUFFICIENT_FUNDS", unheld, "reserve", "Rejected: insufficient funds", "Reserve✕ Rejected✕", "Nothing has left account eur"},
		{"PAYMENT", "WAITING INSUFFICIENT_FUNDS", unheld, "schedule reserve funds", "Waiting for funds",
			"Schedule✓ Reserve… Screen○ Submit○ Settlement○ Record○ End○", "Nothing is held: account eur has less than 100.00 EUR available"},
		{"PAYMENT", "REJECTED APPROVAL_REJECTED", held, "reserve approval:reject release", "Rejected at approval", "Reserve✓ Approval✕ Release✓ Rejected✕", released},
		{"PAYMENT", "REJECTED APPROVAL_EXPIRED", held + `, "policy": {"approvals": 2}`, "reserve approval:approve release", "Rejected: approval expired",
			"Reserve✓ Approval✕ Release✓ Rejected✕", released},
		{"PAYMENT", "CANCELLED", held, "reserve approval:approve release", "Cancelled", "Reserve✓ Approval✓ Release✓ Cancelled✕", released},
		{"PAYMENT", "REJECTED COMPLIANCE_REJECTED", held, "screen compliance:reject remember release", "Rejected by compliance",
			"Screen✓ Compliance✕ Remember✓ Release✓ Rejected✕", released},
		{"PAYMENT", "REJECTED BLOCKED", held, "screen compliance:block release", "Rejected: blocked", "Screen✓ Compliance✕ Release✓ Rejected✕",
			"Blocked: it has left account eur, and was not paid"},
		{"PAYMENT", "FAILED SETTLEMENT_UNKNOWN", held, "submit settlement look_up! resolution", "Failed: settlement unknown",
			"Submit✓ Settlement✕ Look up! Resolution! Record○ End○", "100.00 EUR is held in account eur, and may have left the bank"},
		{"PAYMENT", "REJECTED TERMINATED", held, "reserve screen resolution:reject look_up release", "Rejected: terminated",
			"Reserve✓ Screen✕ Resolution✕ Look up✓ Release✓ Rejected✕", released},
		{"PAYMENT", "RETURNED", order + `, "returnedAmount": ` + hundred + `}`, "record", "Returned", "Record✓ Completed✓ Returned✕", "100.00 EUR came back to account eur"},
		{"PAYMENT", "RETURNED", order + `, "returnedAmount": {"value": "40.00", "currency": "EUR"}}`, "record", "Partly returned: 40.00 EUR",
			"Record✓ Completed✓ Partly returned✕", "40.00 EUR of 100.00 EUR came back to account eur"},

		{"CASE", "REJECTED ACCOUNT_FROZEN", `"case": {}`, "compliance:reject freeze", "Closed: account frozen", "Compliance✓ Freeze✓ Closed✓", none},
		{"CASE", "REJECTED COMPLIANCE_REJECTED", `"case": {}`, "compliance:reject remember", "Closed: hit confirmed", "Compliance✓ Remember✓ Closed✓", none},
		{"CASE", "COMPLETED", `"case": {"unfreeze": true}`, "compliance:approve unfreeze", "Completed", "Compliance✓ Unfreeze✓ Completed✓", none},
		{"CASE", "COMPLETED", `"case": {"stillFrozenBy": ["x"]}`, "compliance:approve unfreeze", "Closed: account still frozen", "Compliance✓ Unfreeze✕ Closed✓", none},
		{"CASE", "WAITING", `"case": {}`, "resolution:approve correct! resolution", "Waiting for resolution", "Correct! Resolution… End○", none},
		{"CASE", "COMPLETED", `"case": {"correction": ` + fee + `}`, "resolution:approve correct! resolution:approve", "Closed: nothing corrected",
			"Correct! Resolution✓ Closed✓", none},
		{"CASE", "COMPLETED", `"case": {"proposal": ` + fee + `}`, "resolution:approve correct", "Completed", "Resolution✓ Correct✓ Completed✓", "100.00 EUR moved to demo/eur"},

		{"PAY_IN", "FAILED ACCOUNT_UNKNOWN", payIn, "screen credit! resolution", "Failed: account unknown", "Screen✓ Credit! Resolution! End○", "Received, and not credited yet"},
		{"PAY_IN", "REJECTED LEFT_IN_SUSPENSE", payIn, "credit! resolution:reject release", "Left in suspense", "Credit! Resolution✕ Release✓ Left in suspense✕", "Left in suspense"},
		{"PAY_IN", "REJECTED DIRECTED_ELSEWHERE", payIn, "credit! resolution:approve release", "Directed elsewhere", "Credit! Resolution✓ Release✓ Directed elsewhere✓",
			"Given to an account of another organisation"},
		{"PAY_IN", "REJECTED BOOKED_ELSEWHERE", payIn, "resolution:reject release", "Booked elsewhere", "Resolution✓ Release✓ Booked elsewhere✓",
			"Booked under another of the bank's reports"},
		{"RETURN", "REJECTED RETURN_REJECTED", `"return": {}`, "credit! resolution:reject", "Rejected: no money came back", "Credit! Resolution✕ Rejected✕", "Nothing has been credited"},

		{"WATCHER", "REJECTED PLANNER_FAILED", `"watcher": {"problem": "502"}`, "think! judge alert", "Ended: planner failed", "Think✕ Judge✓ Alert✓ Ended✕", none},
		{"WATCHER", "REJECTED PLANNER_LIMIT", `"watcher": {"problem": "8 steps"}`, "think use_tool judge approval:approve alert", "Ended: planner reached its limit",
			"Think✕ Use tool✓ Judge✓ Approval✓ Alert✓ Ended✕", none},
		{"WATCHER", "COMPLETED", `"watcher": {"alert": "ALERT_UNDELIVERED"}`, "think judge alert", "Completed: alert not delivered", "Think✓ Judge✓ Alert✕ Completed✓", none},

		{"ONBOARDING", "REJECTED VERIFICATION_FAILED", `"onboarding": {}`, "screen verify verification:reject", "Rejected: verification failed",
			"Screen✓ Verify✓ Verification✕ Rejected✕", none},
		{"ONBOARDING", "REJECTED INFORMATION_EXPIRED", `"onboarding": {}`, "compliance:ask information", "Rejected: information expired", "Compliance✓ Information✕ Rejected✕", none},
		{"RECONCILIATION", "REJECTED STATEMENT_UNREADABLE", `"reconciliation": {}`, "read", "Rejected: statement unreadable", "Read✕ Rejected✕", none},
		{"LIMITS", "REJECTED LIMITS_CHANGED", `"limits": {}`, "approval:approve record", "Rejected: limits changed", "Approval✓ Record✕ Rejected✕", none},
		{"BATCH", "REJECTED BATCH_INVALID", `"batch": {"account": "eur"}`, "read", "Rejected: batch invalid", "Read✕ Rejected✕", "Nothing has left account eur"},
		{"BATCH", "COMPLETED", `"batch": {"account": "eur", "states": [{"state": "STATE_REJECTED", "count": 2, "total": ` + hundred + `}]}`, "reserve submit settlement",
			"Completed: 2 rows not paid", "Reserve✓ Submit✓ Settlement✓ Completed✓", "From account eur: 100.00 EUR was rejected"},
	} {
		s := played(t, c.kind, c.state, c.json, c.story)
		var flow []string
		for _, n := range flowOf(s) {
			flow = append(flow, n.Name+marks[n.State])
		}
		assert.Equal(t, []string{c.words, c.flow, c.money}, []string{stateOf(s), strings.Join(flow, " "), process.KindOf(s).Money(s)})
		assert.Equal(t, c.words == "Completed", toneOf(s) == "completed", c.words)
	}
}
