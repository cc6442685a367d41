package mend

import (
	"cmp"
	"context"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"
)

// screening goes by the step's result, since the lists may have changed. Only a payment has a payee, and no other party.
func (s stores) screening(p *subject, step *temporalclient.Step) ([]write, error) {
	var org process.Org
	var parties []process.Party
	var done activities.Screened
	if err := cmp.Or(step.Arguments(&org, &parties), step.Result(&done)); err != nil || len(parties) == 0 {
		return nil, err
	}
	return s.flag(p, step, parties[0], done.Findings), nil
}

// flag puts a payee's open hits back on its account.
func (s stores) flag(p *subject, step *temporalclient.Step, payee process.Party, found *pb.Findings) []write {
	open := process.Uncleared(found.GetHits())
	if payee.Account == "" || len(open) == 0 {
		return nil
	}
	return []write{{p, step.Ended, func(ctx context.Context) error {
		return s.db.Write(ctx, func(tx store.Tx) error {
			return compliance.Flag(ctx, tx, p.key.Org, compliance.Payee{Account: payee.Account, Payment: process.ReferenceOf(p.live)}, open)
		})
	}}}
}
