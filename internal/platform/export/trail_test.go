package export

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	_ "github.com/sluice-gateway/sluice/internal/kinds"
	"github.com/sluice-gateway/sluice/internal/process"
)

func trailOf(t *testing.T, s *pb.Status) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Trail{}.write(t.Context(), newTrail(&out), s))
	return out.String()
}

// vary sets each field of a message in turn, at any depth, and visits it while it is set.
func vary(m protoreflect.Message, path string, visit func(path string)) {
	for fields, i := m.Descriptor().Fields(), 0; i < fields.Len(); i++ {
		field := fields.Get(i)
		value, set := map[protoreflect.Kind]any{
			protoreflect.StringKind: "7", protoreflect.BoolKind: true, protoreflect.EnumKind: protoreflect.EnumNumber(1),
			protoreflect.Int32Kind: int32(7), protoreflect.Int64Kind: int64(7),
		}[field.Kind()], m.Set
		if field.IsList() {
			set = func(f protoreflect.FieldDescriptor, v protoreflect.Value) { m.Mutable(f).List().Append(v) }
		}
		if name := path + string(field.Name()); field.Message() != nil {
			vary(m.Mutable(field).Message(), name+".", visit)
		} else {
			set(field, protoreflect.ValueOf(value))
			visit(name)
		}
	}
}

func TestEachFieldOfADecisionIsInTheTrail(t *testing.T) {
	t.Parallel()
	d := &pb.Decision{}
	s := &pb.Status{Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: &pb.Payment{}}, Decisions: []*pb.Decision{d}}
	// Each of these repeats another: the process's reference, the refusal's message, and the decision's time.
	repeats, unseen := []string{"reference", "refusal.cause", "change.time.seconds", "change.time.nanos"}, []string{}
	before := trailOf(t, s)
	vary(d.ProtoReflect(), "", func(path string) {
		after := trailOf(t, s)
		if after == before {
			unseen = append(unseen, path)
		}
		before = after
	})
	assert.ElementsMatch(t, repeats, unseen)
}

func TestADecisionSaysWhichBreaksItExplained(t *testing.T) {
	t.Parallel()
	s := &pb.Status{Kind: pb.Kind_KIND_RECONCILIATION, Process: &pb.Status_Reconciliation{Reconciliation: &pb.Reconciliation{Tally: &pb.Tally{}}}}
	for _, breaks := range [][]int64{{2, 5}, nil} {
		s.Decisions = append(s.Decisions, &pb.Decision{Wait: pb.Wait_WAIT_RESOLUTION, Verdict: process.Approve, Comment: "fees", Breaks: breaks})
	}
	assert.Regexp(t, `(?s)fees · breaks 2, 5.*fees · all breaks that were still open`, trailOf(t, s))
}

func TestEachVerdictOnACorrectionSaysWhatWasProposed(t *testing.T) {
	t.Parallel()
	correction := func(value string) *pb.Correction {
		return &pb.Correction{From: "a/x", To: "a/y", Amount: &pb.Money{Value: value, Currency: "EUR"}}
	}
	s := &pb.Status{Kind: pb.Kind_KIND_CASE, Process: &pb.Status_Case{Case: &pb.Case{Correction: correction("1")}}, Decisions: []*pb.Decision{
		{Verdict: process.Approve, Outcome: process.Refused},
		{Verdict: process.Reject, Outcome: process.Applied},
		{Verdict: process.Propose, Outcome: process.Applied, Correction: correction("2")},
		{Verdict: process.Reject, Outcome: process.Applied},
		{Verdict: process.Approve, Outcome: process.Applied},
	}}
	for _, d := range s.GetDecisions() {
		d.Wait = pb.Wait_WAIT_RESOLUTION
	}
	assert.Regexp(t, `(?s)started,the correction of 1 EUR.*\(refused\),the correction of 1 EUR.*rejected,the correction of 1 EUR.*`+
		`proposed,2 EUR.*rejected,the correction of 2 EUR from a/x to a/y.*approved,,`, trailOf(t, s))
}
