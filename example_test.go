package sluice_test

import (
	"context"
	"errors"

	"github.com/sluice-gateway/sluice"
	sluicev1 "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// A kind that sends a cent to a new supplier, once a step has checked the details and an approver has agreed.
// It borrows one of Sluice's messages, where yours has its own.
func Example() {
	type supplier = *sluicev1.Beneficiary
	cent := func(s supplier) *sluicev1.Payment {
		return &sluicev1.Payment{Account: "eur", Amount: &sluicev1.Money{Value: "0.01", Currency: "EUR"}, Beneficiary: s}
	}
	sluice.Main(sluice.Define(sluice.Spec[supplier]{
		Name:     "trial-payment",
		About:    "Send a cent to a new supplier.",
		Pays:     cent,
		Summary:  func(s supplier) string { return "A cent to " + s.GetName() },
		Money:    func(supplier) string { return "In its payment, once that has been started" },
		Approved: "A cent is sent.",
		Steps: map[string]sluice.Step[supplier]{
			"look up": func(_ context.Context, _ sluice.Key, s supplier) error {
				if s.GetIban() == "" {
					return sluice.Final(errors.New("the register has only IBANs"))
				}
				return nil
			},
		},
	}, func(r *sluice.Run[supplier]) sluice.Ending {
		if !r.Step("look up") || !r.Approval() || !r.Pay("cent", cent(r.Message())) {
			return sluice.Stopped
		}
		return sluice.Completed
	}))
}
