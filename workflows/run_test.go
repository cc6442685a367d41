package workflows_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"go.temporal.io/sdk/activity"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAFloodStaysSmallWhileEveryRefreshFails(t *testing.T) {
	r := newRig(t, &partners{}, true)
	var inHistory atomic.Int64
	r.OnActivity("Save", mock.Anything, mock.Anything, mock.Anything).Return(func(ctx context.Context, length store.HistoryLength, s *pb.Status) error {
		if activity.GetInfo(ctx).IsLocalActivity {
			return errors.New("the database is slow")
		}
		inHistory.Add(int64(len(s.GetDecisions())))
		return (&activities.Records{DB: r.db}).Save(ctx, length, s)
	})
	for i := range process.MaxDecisions {
		r.RegisterDelayedCallback(func() {
			d := r.decision("bob", process.Retry)
			d.DecisionId = fmt.Sprint(i)
			r.SignalWorkflow(process.DecideSignal, d)
		}, time.Duration(i+1)*time.Minute)
	}
	r.assertEnds(process.Rejected(pb.Reason_REASON_APPROVAL_EXPIRED), 100)
	assert.Len(t, r.record().GetDecisions(), process.MaxDecisions)
	assert.Less(t, inHistory.Load(), int64(4*process.MaxDecisions))
}
