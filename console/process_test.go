package console

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

func TestAPaidPaymentsPageAsksEverLessOften(t *testing.T) {
	t.Parallel()
	pauseAfter := func(paid time.Duration) int {
		return followOf(&pb.Status{
			Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_COMPLETED, EndedAt: timestamppb.New(time.Now().Add(-paid)), Process: &pb.Status_Payment{Payment: &pb.Payment{}},
		}).PauseMS
	}
	assert.Equal(t, []int{1000, 30_000}, []int{pauseAfter(0), pauseAfter(time.Hour)})
}

func TestAnOnboardingThatIsScreenedHasItsVerificationAhead(t *testing.T) {
	t.Parallel()
	flow := flowOf(&pb.Status{Kind: pb.Kind_KIND_ONBOARDING, Timeline: []*pb.TimelineItem{{Step: pb.Step_STEP_SCREEN}}})
	assert.Equal(t, []node{{"Screen", "current"}, {"Verify", "ahead"}, {"Verification", "ahead"}, {"Open account", "ahead"}, {"End", "ahead"}}, flow)
}
