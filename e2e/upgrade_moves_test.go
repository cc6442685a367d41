package e2e

import (
	"log/slog"
	"net/http"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// A leaving brings a process to where the release leaves it, and a move takes it further.
type (
	leaving = func(u *upgrade, id string) *pb.Status
	move    = func(u *upgrade, s *pb.Status)
)

func starting(request func(id string) *pb.StartRequest, by func(*upgrade) *testbed.User) leaving {
	return func(u *upgrade, id string) *pb.Status { return by(u).Start(request(id)) }
}

func theMaker(u *upgrade) *testbed.User          { return u.Maker }
func theApprover(u *upgrade) *testbed.User       { return u.Approver }
func theSecondApprover(u *upgrade) *testbed.User { return u.secondApprover }
func theAnalyst(u *upgrade) *testbed.User        { return u.Analyst }
func theOperator(u *upgrade) *testbed.User       { return u.Operator }
func theSecondAnalyst(u *upgrade) *testbed.User  { return u.secondAnalyst }
func theSecondOperator(u *upgrade) *testbed.User { return u.secondOperator }

// reaching begins a process, and takes it through stages.
func reaching(begin leaving, stages ...move) leaving {
	return func(u *upgrade, id string) *pb.Status {
		s := begin(u, id)
		inTurn(stages...)(u, s)
		return u.reread(s)
	}
}

func inTurn(moves ...move) move {
	return func(u *upgrade, s *pb.Status) {
		for _, next := range moves {
			next(u, u.reread(s))
		}
	}
}

func (u *upgrade) reread(s *pb.Status) *pb.Status { return u.staffOf(s).Status(s.GetReference()) }

func waitsFor(wait pb.Wait) move {
	return func(u *upgrade, s *pb.Status) { u.staffOf(s).AwaitWait(s.GetReference(), wait) }
}

func failsWith(reason pb.Reason) move {
	return func(u *upgrade, s *pb.Status) { u.staffOf(s).AwaitFailure(s.GetReference(), reason) }
}

func comesToAnEnd(u *upgrade, s *pb.Status) {
	u.staffOf(s).Await(s.GetReference(), "it ends", process.Ended)
}

func isRetrying(step pb.Step) move {
	return func(u *upgrade, s *pb.Status) {
		u.staffOf(s).Await(s.GetReference(), step.String()+" is retried", func(s *pb.Status) bool {
			return process.Current(s).GetStep() == step && process.Current(s).GetAttempt() > 1
		})
	}
}

// says decides the open wait.
func says(by func(*upgrade) *testbed.User, verdict pb.Verdict, changes ...func(*pb.DecideRequest)) move {
	return func(u *upgrade, s *pb.Status) {
		req := testbed.VerdictOn(s, verdict)
		for _, change := range changes {
			change(req)
		}
		require.Equal(u.T, process.Applied, by(u).In(s.GetOrg()).Outcome(req), "%v", req)
	}
}

func isCancelled(u *upgrade, s *pb.Status) { u.Maker.Decide(s.GetId(), noWait, cancel) }

// isGivenUp has as many operators say that the money did not leave as it takes.
func isGivenUp(u *upgrade, s *pb.Status) {
	says(theOperator, reject)(u, s)
	s = u.Operator.Await(s.GetId(), "it ends, or asks again", func(s *pb.Status) bool { return process.Ended(s) || s.GetWait() != nil })
	if !process.Ended(s) {
		says(theSecondOperator, reject)(u, s)
	}
}

func partnerSays(event func(*pb.Status) string) move {
	return func(u *upgrade, s *pb.Status) { require.Equal(u.T, http.StatusOK, u.CallBack(event(s))) }
}

// isTerminated does what a person can with Temporal's own tools.
func isTerminated(u *upgrade, s *pb.Status) {
	temporal, err := client.DialContext(u.T.Context(), client.Options{HostPort: u.TemporalAddr, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	require.NoError(u.T, err)
	defer temporal.Close()
	id := s.GetOrg() + "/" + s.GetId()
	if s.GetCase() != nil || s.GetReconciliation() != nil || s.GetWatcher() != nil {
		id += "/hidden"
	}
	require.NoError(u.T, temporal.TerminateWorkflow(u.T.Context(), id, "", "by hand"))
	u.staffOf(s).Await(s.GetReference(), "it is taken up again", func(s *pb.Status) bool { return s.GetReason() == pb.Reason_REASON_TERMINATED })
}
