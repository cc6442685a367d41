package controls_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/batch"
	"github.com/sluice-gateway/sluice/internal/controls"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

// servers share one database, and nothing else.
type servers []*store.DB

func newServers(t *testing.T) (all servers) {
	t.Helper()
	location := storetest.Location(t)
	for range 3 {
		db, err := store.Open(t.Context(), location)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, db.Close()) })
		all = append(all, db)
	}
	return all
}

func (s servers) any() *store.DB { return s[rand.N(len(s))] }

// customer is a new org, whose orders go the way of a Start as far as the database.
type customer struct {
	servers
	t        require.TestingT
	ctx      context.Context
	org      string
	world    process.World
	admitted map[*order]*pb.Status
}

func (s servers) newCustomer(ctx context.Context, t require.TestingT, limits model) *customer {
	euros := func(n int) map[string]string { return map[string]string{"EUR": fmt.Sprint(n)} }
	conf := config.Default()
	conf.Partners = map[process.Partner]config.Partner{"bank": {Currencies: []string{"EUR"}}}
	conf.Approval = config.Approval{Thresholds: euros(limits.threshold), DailyUnapproved: euros(limits.dailyUnapproved), DailyTotal: euros(limits.dailyTotal)}
	c := &customer{servers: s, t: t, ctx: ctx, org: fmt.Sprint("org", rand.Uint64()), admitted: map[*order]*pb.Status{}, world: process.World{
		Rules: conf.Rules(), AccountCurrency: ledger.Currencies(s[0]), HasFile: func(context.Context, process.Org, string) (bool, error) { return true, nil },
	}}
	require.NoError(t, s[0].Write(ctx, func(tx store.Tx) error {
		return ledger.Open(ctx, tx, ledger.Key{Org: process.Org(c.org), ID: "eur"}, money.Amount{Minor: 1e10, Currency: "EUR"})
	}))
	return c
}

func (r row) beneficiary() *pb.Beneficiary {
	return &pb.Beneficiary{Name: fmt.Sprint("Supplier ", r.payee), Iban: load.GermanIBAN(37040044, uint64(r.payee))}
}

// admit does all that comes before the weighing. Several rows are a batch. One may be asked for by a kind from outside.
func (c *customer) admit(o *order, fromOutside bool) {
	first := o.rows[0]
	p := &pb.Payment{
		Account: "eur", Amount: &pb.Money{Value: fmt.Sprint(first.euros), Currency: "EUR"}, Beneficiary: first.beneficiary(), Memo: first.memo, RequireApproval: o.asksApproval,
	}
	s := &pb.Status{Org: c.org, Id: o.id, Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: p}}
	if len(o.rows) > 1 {
		sheet := []byte("name,iban,amount,memo\n")
		for _, r := range o.rows {
			sheet = fmt.Appendf(sheet, "%s,%s,%d,%s\n", r.beneficiary().GetName(), r.beneficiary().GetIban(), r.euros, r.memo)
		}
		file, _, err := c.any().PutFile(c.ctx, bytes.NewReader(sheet))
		require.NoError(c.t, err)
		s.Kind, s.Process = pb.Kind_KIND_BATCH, &pb.Status_Batch{Batch: &pb.Batch{Account: "eur", File: string(file), RequireApproval: o.asksApproval}}
	} else if fromOutside {
		s = payments.Of(&pb.Status{Org: c.org, Id: "standing-order"}, o.id, p)
	}
	require.NoError(c.t, process.Check(s))
	require.NoError(c.t, process.KindOf(s).Admit(c.ctx, s, c.world))
	if c.admitted[o] = s; s.GetBatch() != nil {
		c.claim(s)
		require.NoError(c.t, batch.Batch{DB: c.any(), Status: s}.Read(c.ctx, c.world))
		require.Empty(c.t, s.GetBatch().GetProblem())
		o.asksApproval = o.asksApproval || s.GetBatch().GetSameFileAs() != ""
	}
}

func (c *customer) claim(s *pb.Status) {
	assert.NoError(c.t, c.any().Write(c.ctx, func(tx store.Tx) (err error) {
		_, err = controls.Claim(c.ctx, tx, s)
		return err
	}))
}

// start has an order weighed. It may be called twice at once, as by a client that repeats itself, or by two attempts of a step.
func (c *customer) start(o *order) {
	if s := proto.CloneOf(c.admitted[o]); s.GetBatch() == nil {
		c.claim(s)
	} else {
		_, err := batch.Batch{DB: c.any(), Status: s}.Open(c.ctx, true)
		assert.NoError(c.t, err)
	}
}

// verdict reads what a workflow would go by.
func (c *customer) verdict(o *order) verdict {
	s := c.admitted[o]
	record, err := c.any().Claimant(c.ctx, s)
	require.NoError(c.t, err)
	tooMuch, doubtful := record.GetPolicy().GetPastDailyTotal(), record.GetPolicy().GetApprovals() > 0
	if b := (batch.Batch{DB: c.any(), Status: s}); s.GetBatch() != nil {
		warnings, err := b.Warnings(c.ctx)
		require.NoError(c.t, err)
		items, err := batch.Items(c.ctx, b.DB, s, batch.Filter{}, len(o.rows))
		require.NoError(c.t, err)
		opened, err := b.DB.LastItem(c.ctx, process.ReferenceOf(s))
		require.NoError(c.t, err)
		tooMuch, doubtful = opened < items[len(items)-1].GetRow(), s.GetPolicy().GetApprovals() > 0 || len(warnings) > 0
	}
	switch {
	case tooMuch:
		return rejected
	case doubtful:
		return waits
	default:
		return passes
	}
}

func (c *customer) end(o *order, ending process.Ending) {
	s := c.admitted[o]
	if s.GetBatch() != nil {
		assert.NoError(c.t, batch.Batch{DB: c.any(), Status: s}.Abandon(c.ctx, ending))
		return
	}
	record, err := c.any().Claimant(c.ctx, s)
	if assert.NoError(c.t, err) {
		process.End(record.Status, ending, time.Now())
		assert.NoError(c.t, c.any().Write(c.ctx, func(tx store.Tx) error { return tx.Save(c.ctx, 1, record.Status) }))
	}
}
