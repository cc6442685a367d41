package e2e

import (
	"log/slog"
	"net/http"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// A leaving brings a process to where the release leaves it, and a move takes it further.
type (
	leaving = func(u *upgrade, id string) *pb.Status
	move    = func(u *upgrade, s *pb.Status)
)

func starting(request func(id string) *pb.StartRequest, by func(*upgrade) *user) leaving {
	return func(u *upgrade, id string) *pb.Status { return by(u).start(request(id)) }
}

func theMaker(u *upgrade) *user          { return u.maker }
func theApprover(u *upgrade) *user       { return u.approver }
func theSecondApprover(u *upgrade) *user { return u.secondApprover }
func theAnalyst(u *upgrade) *user        { return u.analyst }
func theOperator(u *upgrade) *user       { return u.operator }
func theSecondOperator(u *upgrade) *user { return u.secondOperator }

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

func (u *upgrade) reread(s *pb.Status) *pb.Status { return u.staffOf(s).status(s.GetReference()) }

func waitsFor(wait pb.Wait) move {
	return func(u *upgrade, s *pb.Status) { u.staffOf(s).awaitWait(s.GetReference(), wait) }
}

func failsWith(reason pb.Reason) move {
	return func(u *upgrade, s *pb.Status) { u.staffOf(s).awaitFailure(s.GetReference(), reason) }
}

func comesToAnEnd(u *upgrade, s *pb.Status) {
	u.staffOf(s).await(s.GetReference(), "it ends", process.Ended)
}

func isRetrying(step pb.Step) move {
	return func(u *upgrade, s *pb.Status) {
		u.staffOf(s).await(s.GetReference(), step.String()+" is retried", func(s *pb.Status) bool {
			return process.Current(s).GetStep() == step && process.Current(s).GetAttempt() > 1
		})
	}
}

// says decides the open wait.
func says(by func(*upgrade) *user, verdict pb.Verdict, changes ...func(*pb.DecideRequest)) move {
	return func(u *upgrade, s *pb.Status) {
		req := verdictOn(s, verdict)
		for _, change := range changes {
			change(req)
		}
		require.Equal(u.t, process.Applied, by(u).in(s.GetOrg()).outcome(req), "%v", req)
	}
}

func isCancelled(u *upgrade, s *pb.Status) { u.maker.decide(s.GetId(), noWait, cancel) }

// isGivenUp has as many operators say that the money did not leave as it takes.
func isGivenUp(u *upgrade, s *pb.Status) {
	says(theOperator, reject)(u, s)
	s = u.operator.await(s.GetId(), "it ends, or asks again", func(s *pb.Status) bool { return process.Ended(s) || s.GetWait() != nil })
	if !process.Ended(s) {
		says(theSecondOperator, reject)(u, s)
	}
}

func partnerSays(event func(*pb.Status) string) move {
	return func(u *upgrade, s *pb.Status) { require.Equal(u.t, http.StatusOK, u.callBack(event(s))) }
}

// isTerminated does what a person can with Temporal's own tools.
func isTerminated(u *upgrade, s *pb.Status) {
	temporal, err := client.DialContext(u.t.Context(), client.Options{HostPort: u.TemporalAddr, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	require.NoError(u.t, err)
	defer temporal.Close()
	id := s.GetOrg() + "/" + s.GetId()
	if s.GetCase() != nil || s.GetReconciliation() != nil || s.GetWatcher() != nil {
		id += "/hidden"
	}
	require.NoError(u.t, temporal.TerminateWorkflow(u.t.Context(), id, "", "by hand"))
	u.staffOf(s).await(s.GetReference(), "it is taken up again", func(s *pb.Status) bool { return s.GetReason() == pb.Reason_REASON_TERMINATED })
}
