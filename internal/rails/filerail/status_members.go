package filerail

import "context"

// perPayment turns the notices of one status report into those for single payments.
func (in *Inbox) perPayment(_ context.Context, report []notice) ([]notice, error) {
	return report, nil
}
