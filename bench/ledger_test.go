package bench

import (
	"flag"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	_ "github.com/sluice-gateway/sluice/internal/platform/webhook" // as in a worker, each event is owed to its org's endpoints
	"github.com/sluice-gateway/sluice/internal/process"
)

var ledgerPayments = flag.Int("ledger.payments", 60, "how many payments each caller ends in a round of BenchmarkLedger")

// BenchmarkLedger ends payments in one currency on a PostgreSQL that is 2 ms away. They all share a rail's book.
func BenchmarkLedger(b *testing.B) {
	server, err := storetest.StartPostgres(b.Context())
	if err != nil {
		b.Skip(err)
	}
	b.Cleanup(func() { _ = server.Close() })
	url, err := server.NewDatabase(b.Context())
	require.NoError(b, err)
	link := newSlowLink(b, server.Addr, 2*time.Millisecond)
	near, err := store.Open(b.Context(), url)
	require.NoError(b, err)
	defer near.Close()
	far, err := store.Open(b.Context(), strings.Replace(url, server.Addr, link.Addr().String(), 1))
	require.NoError(b, err)
	defer far.Close()

	var orgs, accounts []ledger.Key
	for i := range callers {
		orgs = append(orgs, ledger.Key{Org: process.Org(fmt.Sprint("org-", i)), ID: "eur"})
		accounts = append(accounts, ledger.Key{Org: "demo", ID: process.AccountID(fmt.Sprint("eur-", i))})
	}
	var tripsEach float64
	rate := func(payers []ledger.Key) float64 {
		held := make([][]*pb.Status, len(payers))
		for i, account := range payers {
			held[i] = heldPayments(b, near, account)
		}
		began, before, count := time.Now(), link.trips.Load(), float64(len(payers)**ledgerPayments)
		postAll(b, far, held)
		tripsEach = float64(link.trips.Load()-before) / count
		return count / time.Since(began).Seconds()
	}
	rate(orgs)
	var one, ofOrgs, ofAccounts []float64
	for range 3 {
		ofOrgs, ofAccounts, one = append(ofOrgs, rate(orgs)), append(ofAccounts, rate(accounts)), append(one, rate(orgs[:1]))
	}
	for unit, value := range map[string]float64{
		"one/s": median(one), "orgs/s": median(ofOrgs), "accounts/s": median(ofAccounts), "trips": tripsEach, "ns/op": 0,
		"orgsVsOne": median(ofOrgs) / median(one), "accountsVsOne": median(ofAccounts) / median(one),
	} {
		b.ReportMetric(value, unit)
	}
	unbalanced, err := ledger.UnbalancedAccounts(b.Context(), near)
	require.NoError(b, err)
	require.Empty(b, unbalanced)
}

// heldPayments are claimed, reserved and settled by their bank, so that only their last step is left.
func heldPayments(b *testing.B, db *store.DB, account ledger.Key) (all []*pb.Status) {
	b.Helper()
	ctx := b.Context()
	var holds ledger.Holds
	for range *ledgerPayments {
		id := string(process.NewReference())
		p := load.Vary(testbed.Payment(testbed.Amount("1.00"), testbed.Memo("Invoice")), id)
		p.Account, p.Rail = string(account.ID), "sandbox"
		s := process.Begin(&pb.Status{Org: string(account.Org), Id: id, Kind: pb.Kind_KIND_PAYMENT, Policy: &pb.Policy{}, Process: &pb.Status_Payment{Payment: p}})
		s.Decisions = []*pb.Decision{{
			DecisionId: id, Actor: &pb.Actor{Subject: "sandbox", Partner: true}, Time: s.GetStartedAt(),
			Wait: pb.Wait_WAIT_SETTLEMENT, Verdict: process.Approve, Amount: p.GetAmount(), Outcome: process.Applied,
		}}
		all, holds = append(all, s), append(holds, ledger.HoldOf(s))
	}
	require.NoError(b, db.Write(ctx, func(tx store.Tx) error {
		require.NoError(b, ledger.Open(ctx, tx, account, money.Amount{Minor: 1e12, Currency: "EUR"}))
		_, err := tx.ClaimAll(ctx, all)
		require.NoError(b, err)
		_, err = holds.ReserveIfFunded(ctx, tx)
		return err
	}))
	return all
}

// postAll has a caller for each list of payments.
func postAll(b *testing.B, db *store.DB, held [][]*pb.Status) {
	b.Helper()
	steps, closing := activities.Ledger{DB: db}, activities.Closing{Expect: ledger.Posted, Ending: process.Completed, HistoryLength: 1}
	var group errgroup.Group
	for _, payments := range held {
		group.Go(func() error {
			for _, s := range payments {
				hold := ledger.HoldOf(s)
				if receipt, err := steps.Post(b.Context(), hold, hold.Amount, closing, s); err != nil || !process.Ended(s) {
					return fmt.Errorf("the post answered %q: %w", receipt.Result, err)
				}
			}
			return nil
		})
	}
	require.NoError(b, group.Wait())
}

// slowLink is a loopback proxy that holds back, and counts, whatever a client sends.
type slowLink struct {
	net.Listener
	trips atomic.Int64
}

func newSlowLink(b *testing.B, target string, lag time.Duration) *slowLink {
	b.Helper()
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	require.NoError(b, err)
	l := &slowLink{Listener: listener}
	var pumps sync.WaitGroup
	pumps.Go(func() {
		for client, err := l.Accept(); err == nil; client, err = l.Accept() {
			server, err := new(net.Dialer).DialContext(b.Context(), "tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			pumps.Go(func() { l.holdBack(server, client, lag) })
			pumps.Go(func() { _, _ = io.Copy(client, server); _ = client.Close() })
		}
	})
	b.Cleanup(func() { _ = l.Close(); pumps.Wait() })
	return l
}

func (l *slowLink) holdBack(server, client net.Conn, lag time.Duration) {
	defer server.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		l.trips.Add(1)
		// An idle Go program oversleeps by up to a millisecond, which would slow the lone caller and flatter the ratio.
		for left := syscall.NsecToTimespec(int64(lag)); syscall.Nanosleep(&left, &left) != nil; {
			continue
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}
