package process_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestASecondPersonLooksDifferent(t *testing.T) {
	t.Parallel()
	s := &pb.Status{Kind: pb.Kind_KIND_PAYMENT, StartedBy: "alice", Process: &pb.Status_Payment{Payment: &pb.Payment{}}}
	process.OpenWait(s, &pb.OpenWait{
		Kind: pb.Wait_WAIT_APPROVAL, AllowedVerdicts: []pb.Verdict{process.Approve}, Deadline: timestamppb.Now(),
	}, pb.Reason_REASON_UNSPECIFIED, time.Now())
	for subject, want := range map[string]pb.Outcome{
		"alice": process.Refused, "ALICE": process.Refused, "al\u200bice": process.Refused, "\u2003 alice\u00a0": process.Refused,
		"\uff41lice": process.Refused, "alice\ufe0f": process.Refused, "\u2066alice\u2069": process.Refused, "alice\u3164": process.Refused,
		"alicia": process.Applied, "alice2": process.Applied,
	} {
		outcome, _ := process.Judge(s, &pb.Decision{Actor: &pb.Actor{Subject: subject}, Wait: pb.Wait_WAIT_APPROVAL, Verdict: process.Approve})
		assert.Equal(t, want, outcome, "%q", subject)
	}
}

func TestNoTextKeepsACharacterThatChangesItsDirection(t *testing.T) {
	t.Parallel()
	for _, mark := range "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069" {
		text := "orudaM" + string(mark) + " salociN"
		var name, memo process.Problems
		name.Name("name", text)
		require.ErrorContains(t, name.Err(), "changes the direction of text", "%U", mark)
		assert.Equal(t, "orudaM salociN", memo.Line("memo", text, 50), "%U", mark)
		assert.Equal(t, "orudaM salociN", process.Tidy(text, 50), "%U", mark)
	}
}
