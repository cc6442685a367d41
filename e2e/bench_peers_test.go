package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/callback"
	"github.com/sluice-gateway/sluice/internal/codec"
	"github.com/sluice-gateway/sluice/internal/config"
	"github.com/sluice-gateway/sluice/internal/engine"
	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rail"
	"github.com/sluice-gateway/sluice/internal/sandbox"
	"github.com/sluice-gateway/sluice/internal/screening"
	"github.com/sluice-gateway/sluice/internal/store"
	"github.com/sluice-gateway/sluice/internal/telemetry"
)

// plainPayment is the payment as a tutorial would write it. It has Sluice's own activities and no more
// writes of the record than Sluice has. Sluice's record stores the notification too, so this one's is empty.
func plainPayment(ctx workflow.Context, s *pb.Status) (err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	do := func(activity string, args ...any) {
		if err == nil {
			err = workflow.ExecuteActivity(ctx, activity, args...).Get(ctx, nil)
		}
	}
	p := s.GetPayment()
	hold := ledger.Hold{Reference: process.ReferenceOf(s), Account: process.AccountOf(s, p.GetAccount()), Amount: money.Of(p.GetAmount())}

	do("Reserve", hold)
	do("Screen", s.GetOrg(), p.GetBeneficiary().GetName())
	do("Submit", sandbox.Name, hold, rail.Transfer{Reference: hold.Reference, Amount: hold.Amount})
	process.OpenWait(s, &pb.OpenWait{Kind: settlement}, pb.Reason_REASON_UNSPECIFIED, workflow.Now(ctx))
	do("Save", 0, s)
	workflow.GetSignalChannel(ctx, "settled").Receive(ctx, nil)
	do("Post", hold, hold.Amount, activities.Closing{}, &pb.Status{})
	process.End(s, process.Completed, workflow.Now(ctx))
	do("Save", 0, s)
	do("notify")
	return err
}

func notify(context.Context) error { return nil }

// floor is the least that a process with a callback can cost.
func floor(ctx workflow.Context) error {
	workflow.GetSignalChannel(ctx, "settled").Receive(ctx, nil)
	return nil
}

// peer runs both inside the benchmark's own process, with no gateway and no tokens, and with encryption.
type peer struct {
	b        *testing.B
	temporal client.Client
	db       *store.DB
}

func newPeer(b *testing.B, temporalAddr string) *peer {
	b.Helper()
	ctx, dir, secret := b.Context(), b.TempDir(), callback.NewSecret()
	e, err := engine.Dial(config.Config{
		Temporal: config.Temporal{Address: temporalAddr}, Encryption: config.Encryption{Keys: []config.Secret{config.Secret(codec.NewKey())}},
	}, telemetry.Quiet())
	require.NoError(b, err)
	eventually(b, "the engine answers", func() bool { return e.Ping(ctx) == nil })
	db, err := store.Open(ctx, filepath.Join(dir, "plain.db"))
	require.NoError(b, err)
	require.NoError(b, db.Write(ctx, func(tx store.Tx) error {
		return ledger.Open(ctx, tx, ledger.Key{Org: "demo", ID: "eur"}, money.Amount{Minor: 1e9, Currency: "EUR"})
	}))

	callbacks := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var event struct{ Data callback.Data }
		body, err := io.ReadAll(r.Body)
		if err = cmp.Or(err, callback.Verify([]string{secret}, r.Header, body), json.Unmarshal(body, &event)); err == nil {
			err = e.SDK.SignalWorkflow(r.Context(), string(event.Data.Reference), "", "settled", nil)
		}
		if err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	partner, err := sandbox.Open(ctx, filepath.Join(dir, "sandbox.db"), callbacks.URL, secret)
	require.NoError(b, err)
	web := httptest.NewServer(partner)

	w := worker.New(e.SDK, "peer", worker.Options{})
	w.RegisterWorkflow(plainPayment)
	w.RegisterWorkflow(floor)
	w.RegisterActivity(notify)
	w.RegisterActivity(&activities.Records{DB: db})
	w.RegisterActivity(&activities.Ledger{DB: db})
	w.RegisterActivity(&activities.Screening{DB: db, Screener: screening.NewYente(web.URL, "", "sandbox")})
	w.RegisterActivity(&activities.Rails{DB: db, Partners: map[process.Partner]rail.Rail{sandbox.Name: rail.NewHTTP(web.URL, "", sandbox.KeyLife)}})
	require.NoError(b, w.Start())
	b.Cleanup(func() {
		w.Stop()
		web.Close()
		require.NoError(b, cmp.Or(partner.Close(), db.Close()))
		callbacks.Close()
		e.Close()
	})
	return &peer{b: b, temporal: e.SDK, db: db}
}

// plain and floor each run one process to its end, and return its workflow's id.
func (p *peer) plain(id string) (string, error) {
	ctx := p.b.Context()
	s, err := process.FromRequest(&pb.StartRequest{Org: "demo", Id: id, Process: &pb.StartRequest_Payment{Payment: payment(amount("1"))}}, process.Caller{})
	if err == nil {
		err = p.db.Write(ctx, func(tx store.Tx) error { _, err := tx.Claim(ctx, s); return err })
	}
	if err != nil {
		return "", err
	}
	run, err := p.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: s.GetReference(), TaskQueue: "peer"}, plainPayment, s)
	if err != nil {
		return "", err
	}
	return run.GetID(), run.Get(ctx, nil)
}

func (p *peer) floor(id string) (string, error) {
	ctx := p.b.Context()
	run, err := p.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: "peer"}, floor)
	if err != nil {
		return "", err
	}
	return id, cmp.Or(p.temporal.SignalWorkflow(ctx, id, "", "settled", nil), run.Get(ctx, nil))
}
