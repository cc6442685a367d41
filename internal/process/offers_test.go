package process_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestACallerIsOfferedWhatWouldTakeEffect(t *testing.T) {
	t.Parallel()
	const approval, compliance = pb.Wait_WAIT_APPROVAL, pb.Wait_WAIT_COMPLIANCE
	now := time.Now()
	of := func(subject string, org process.Org, role process.Role) process.Caller {
		return process.Caller{Subject: subject, Org: org, Roles: []process.Role{role}}
	}
	first := of("bob", "demo", process.Approver)
	yes, no := process.Offer{Verdict: process.Approve, Wait: approval, WaitID: "1"}, process.Offer{Verdict: process.Reject, Wait: approval, WaitID: "1"}
	for name, c := range map[string]struct {
		caller process.Caller
		at     time.Time
		want   []process.Offer
	}{
		"the second approver":               {of("bea", "demo", process.Approver), now, []process.Offer{yes, no}},
		"the first approver":                {first, now, []process.Offer{no}},
		"after the deadline":                {of("bea", "demo", process.Approver), now.Add(2 * time.Hour), nil},
		"the starter":                       {of("alice", "demo", process.Approver), now, nil},
		"a maker":                           {of("alice", "demo", process.Maker), now, []process.Offer{{Verdict: process.Cancel}}},
		"a viewer":                          {of("vic", "demo", process.Viewer), now, nil},
		"an operator":                       {of("olga", process.Platform, process.Operator), now, nil},
		"an analyst, who may stop it early": {of("carol", process.Platform, process.Compliance), now, []process.Offer{{Verdict: process.Reject, Wait: compliance}}},
	} {
		s := &pb.Status{
			Org: "demo", Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: &pb.Payment{}}, StartedBy: "alice", Cancellable: true,
			Policy:    &pb.Policy{Approvals: 2},
			Decisions: []*pb.Decision{{Actor: first.Actor(), Wait: approval, Verdict: process.Approve, Outcome: process.Applied}},
		}
		process.OpenWait(s, &pb.OpenWait{
			Kind: approval, AllowedVerdicts: []pb.Verdict{process.Approve, process.Reject}, Deadline: timestamppb.New(now.Add(time.Hour)),
		}, pb.Reason_REASON_UNSPECIFIED, now)
		assert.Equal(t, c.want, c.caller.Offers(process.Show(s, c.caller, c.at), c.at), name)
	}
}

func TestWhoeverAskedForAReleaseIsOfferedAllButItsSecondWord(t *testing.T) {
	t.Parallel()
	now, olga := time.Now(), process.Caller{Subject: "olga", Org: process.Platform, Roles: []process.Role{process.Operator}}
	s := &pb.Status{Org: "demo", Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: &pb.Payment{ReleaseAskedBy: olga.Person()}}}
	process.OpenWait(s, &pb.OpenWait{Kind: pb.Wait_WAIT_RESOLUTION, AllowedVerdicts: []pb.Verdict{process.Approve, process.Reject, process.Retry}},
		pb.Reason_REASON_RELEASE_UNCONFIRMED, now)
	var offered []pb.Verdict
	for _, o := range olga.Offers(process.Show(s, olga, now), now) {
		offered = append(offered, o.Verdict)
	}
	assert.Equal(t, []pb.Verdict{process.Approve, process.Retry}, offered)
	assert.Equal(t, offered, s.GetWait().GetAllowedVerdicts())
}
