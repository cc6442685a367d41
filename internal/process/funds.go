package process

import (
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// forFunds names the WAIT_SCHEDULE of a process that is due, and tells it from the wait for its day.
const forFunds = "funds"

// AwaitFunds shows that a scheduled process has found too little money, and keeps trying until its last try.
func AwaitFunds(s *pb.Status, now time.Time) {
	CloseCurrent(s, now)
	OpenWait(s, &pb.OpenWait{Kind: pb.Wait_WAIT_SCHEDULE, Deadline: s.GetPolicy().GetLastTry()}, pb.Reason_REASON_UNSPECIFIED, now)
	s.Reason, Current(s).Name = pb.Reason_REASON_INSUFFICIENT_FUNDS, forFunds
}

// AwaitsFunds reports whether that wait is open.
func AwaitsFunds(s *pb.Status) bool { return IsForFunds(Current(s)) }

// IsForFunds reports whether an item on the timeline is that wait.
func IsForFunds(item *pb.TimelineItem) bool {
	return item.GetWait() == pb.Wait_WAIT_SCHEDULE && item.GetName() == forFunds
}
