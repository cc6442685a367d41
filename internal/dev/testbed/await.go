package testbed

import (
	"slices"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// TryStatus reads a process once.
func (u *User) TryStatus(id string) (*pb.Status, error) {
	res, err := u.API().GetStatus(u.Ctx(), &pb.GetStatusRequest{Org: u.Org, Id: id})
	return res.GetStatus(), err
}

// Status reads a process, and asks again until the answer is live.
func (u *User) Status(id string) *pb.Status {
	u.World.T.Helper()
	return u.Await(id, "it can be read", func(*pb.Status) bool { return true })
}

// Await reads a process until a live status fits.
func (u *User) Await(id, what string, fits func(*pb.Status) bool) (s *pb.Status) {
	u.World.T.Helper()
	Eventually(u.World.T, id+": "+what, func() bool {
		var err error
		if s, err = u.TryStatus(id); status.Code(err) == codes.Unavailable {
			return false
		}
		require.NoError(u.World.T, err)
		if s.GetStale() {
			return false
		}
		return fits(s)
	})
	return s
}

// AwaitWait waits until a wait of this kind is open.
func (u *User) AwaitWait(id string, wait pb.Wait) *pb.Status {
	u.World.T.Helper()
	return u.Await(id, wait.String()+" is open", func(s *pb.Status) bool {
		require.False(u.World.T, process.Ended(s), "%s ended instead: %v", id, s)
		return s.GetWait().GetKind() == wait
	})
}

// AwaitFailure waits until the process has failed for this reason, and waits for an operator.
func (u *User) AwaitFailure(id string, reason pb.Reason) *pb.Status {
	u.World.T.Helper()
	s := u.AwaitWait(id, pb.Wait_WAIT_RESOLUTION)
	require.Equal(u.World.T, pb.State_STATE_FAILED, s.GetState())
	require.Equal(u.World.T, reason, s.GetReason())
	return s
}

// AwaitEnd waits for the end, which must be this one.
func (u *User) AwaitEnd(id string, want process.Ending) *pb.Status {
	u.World.T.Helper()
	s := u.Await(id, "it ends", process.Ended)
	require.Equal(u.World.T, want, process.Ending{State: s.GetState(), Reason: s.GetReason()}, "%v", s)
	return s
}

// List returns the ids on one page of processes.
func (u *User) List(req *pb.ListRequest) (ids []string) {
	u.World.T.Helper()
	req.Org = u.Org
	res, err := u.API().List(u.Ctx(), req)
	require.NoError(u.World.T, err)
	for _, s := range res.GetStatuses() {
		ids = append(ids, s.GetId())
	}
	return ids
}

// AwaitAll waits until there are n processes of a kind, and returns their ids, oldest first.
func (u *User) AwaitAll(kind pb.Kind, n int) (ids []string) {
	u.World.T.Helper()
	Eventually(u.World.T, "the processes are listed", func() bool {
		ids = u.List(&pb.ListRequest{Kind: kind})
		return len(ids) >= n
	})
	require.Len(u.World.T, ids, n)
	slices.Reverse(ids)
	return ids
}
