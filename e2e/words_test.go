package e2e

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	approval     = pb.Wait_WAIT_APPROVAL
	compliance   = pb.Wait_WAIT_COMPLIANCE
	settlement   = pb.Wait_WAIT_SETTLEMENT
	resolution   = pb.Wait_WAIT_RESOLUTION
	verification = pb.Wait_WAIT_VERIFICATION
	information  = pb.Wait_WAIT_INFORMATION
	noWait       = pb.Wait_WAIT_UNSPECIFIED

	approve, reject, retry, cancel = process.Approve, process.Reject, process.Retry, process.Cancel
)
