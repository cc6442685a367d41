package ledger

import (
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Reason is the ledger's refusal as a status shows it.
func (r Result) Reason() pb.Reason {
	switch r {
	case Frozen:
		return pb.Reason_REASON_ACCOUNT_FROZEN
	case NoSuchAccount:
		return pb.Reason_REASON_ACCOUNT_UNKNOWN
	case OtherCurrency:
		return pb.Reason_REASON_CURRENCY_MISMATCH
	case InsufficientFunds:
		return pb.Reason_REASON_INSUFFICIENT_FUNDS
	case AllReturned:
		return pb.Reason_REASON_ALREADY_RETURNED
	case SetAside:
		return pb.Reason_REASON_BLOCKED
	case Released:
		return pb.Reason_REASON_ALREADY_RELEASED
	default:
		// A workflow that was terminated had put the money in suspense, for a reason that has gone.
		return pb.Reason_REASON_TERMINATED
	}
}

// IsRefusal reports whether the ledger would not do what it was asked.
func (r Result) IsRefusal() bool {
	return slices.Contains([]Result{InsufficientFunds, Blocked, OtherCorrection, Frozen, NoSuchAccount, OtherCurrency, Taken, MoreThanIsLeft, AllReturned}, r)
}
