package server

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestOnlyANewDecisionIsHeldAgainstTheAccounts(t *testing.T) {
	t.Parallel()
	s := &Server{world: process.World{
		AccountCurrency: func(context.Context, process.AccountKey) (money.Currency, error) { return "", nil },
		IsBook: func(_ context.Context, key process.AccountKey, _ money.Currency) (bool, error) {
			return key.Org == process.Platform, nil
		},
	}}
	proposal := &pb.Correction{From: "platform/rail-eur", To: "demo/eurr", Amount: &pb.Money{Value: "1.00", Currency: "EUR"}}
	record := store.Record{Status: &pb.Status{
		Kind: pb.Kind_KIND_CASE, Process: &pb.Status_Case{Case: &pb.Case{Proposal: proposal}}, Wait: &pb.OpenWait{Id: "1", Kind: pb.Wait_WAIT_RESOLUTION},
	}}
	d := &pb.Decision{DecisionId: "d", Wait: pb.Wait_WAIT_RESOLUTION, WaitId: "1", Verdict: process.Approve}
	require.EqualError(t, s.admitDecision(t.Context(), record, d), `case.proposal.to: org demo has no account "eurr"`)
	record.Decisions = []*pb.Decision{d}
	require.NoError(t, s.admitDecision(t.Context(), record, d))
}
