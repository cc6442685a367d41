package activities_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/money/limit"
	"github.com/sluice-gateway/sluice/internal/orglimits"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// orgLimits is org acme, on a platform with approval from 100 JPY.
type orgLimits struct {
	*activities.Limits
	t *testing.T
}

func newOrgLimits(t *testing.T) orgLimits {
	t.Helper()
	rules := process.Rules{ApprovalFrom: map[money.Currency]money.Amount{"JPY": {Minor: 100, Currency: "JPY"}}}
	return orgLimits{&activities.Limits{DB: storetest.Open(t), Rules: rules}, t}
}

func (o orgLimits) world() process.World {
	return process.World{Rules: o.Rules, OrgLimits: orglimits.Reader(o.DB), OrgCurrencies: ledger.OrgCurrencies(o.DB)}
}

func (o orgLimits) ask(id string, threshold int) *pb.Status {
	l := &pb.Limits{Currency: "JPY", ApprovalFrom: fmt.Sprint(threshold)}
	s := &pb.Status{Org: "acme", Id: id, Kind: pb.Kind_KIND_LIMITS, Process: &pb.Status_Limits{Limits: l}}
	require.NoError(o.t, process.Check(s))
	require.NoError(o.t, process.KindOf(s).Admit(o.t.Context(), s, o.world()))
	require.NoError(o.t, o.DB.Write(o.t.Context(), func(tx store.Tx) error {
		_, err := tx.Claim(o.t.Context(), s)
		return err
	}))
	return s
}

func (o orgLimits) try(s *pb.Status) (applied bool, err error) {
	receipt, err := o.ChangeLimits(o.t.Context(), process.Person{"bob"}, activities.Closing{Ending: process.Completed}, proto.CloneOf(s))
	return receipt.Result == ledger.Done, err
}

func (o orgLimits) apply(s *pb.Status) bool {
	applied, err := o.try(s)
	require.NoError(o.t, err)
	return applied
}

func (o orgLimits) threshold() int {
	all, err := o.world().Limits(o.t.Context(), "acme", "JPY")
	require.NoError(o.t, err)
	return int(all[limit.ApprovalFrom].Value)
}

func TestOfChangesAppliedAtOnceNoneLoosensAnother(t *testing.T) {
	t.Parallel()
	o := newOrgLimits(t)
	var changes []*pb.Status
	for threshold := 10; threshold < 30; threshold++ {
		changes = append(changes, o.ask(fmt.Sprint(threshold), threshold))
	}
	var group errgroup.Group
	for _, s := range changes {
		group.Go(func() error {
			_, err := o.try(s)
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, 10, o.threshold())
}

func TestEveryAttemptAtAChangeFollowsTheFirst(t *testing.T) {
	t.Parallel()
	o := newOrgLimits(t)
	tight, overtaken := o.ask("tight", 10), o.ask("overtaken", 50)
	require.True(t, o.apply(tight))
	require.False(t, o.apply(overtaken))
	require.True(t, o.apply(o.ask("undo", 100)))

	assert.True(t, o.apply(tight))
	assert.False(t, o.apply(overtaken))
	assert.Equal(t, 100, o.threshold())
}

func TestAChangeIsJudgedUnderTheConfigOfItsApproval(t *testing.T) {
	t.Parallel()
	o := newOrgLimits(t)
	s := o.ask("was-tighter", 50)
	o.Rules.ApprovalFrom["JPY"] = money.Amount{Minor: 20, Currency: "JPY"}
	assert.False(t, o.apply(s))
	assert.Equal(t, 20, o.threshold())
}

func TestATerminatedWorkflowChangesNoLimit(t *testing.T) {
	t.Parallel()
	o := newOrgLimits(t)
	s := o.ask("terminated", 50)
	_, err := o.DB.Recover(t.Context(), proto.CloneOf(s), transfer.Submitted)
	require.NoError(t, err)
	_, err = o.try(s)
	require.ErrorIs(t, err, store.ErrTerminated)
	assert.Equal(t, 100, o.threshold())
}
