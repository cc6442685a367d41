// Package peer is what the payments that Sluice is measured against have in common: Sluice's own ledger,
// record, sandbox partner and steps, with no gateway and no tokens.
package peer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	_ "github.com/sluice-gateway/sluice/internal/platform/webhook" // a peer queues deliveries too
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// Every payment is 1 EUR from this account to Beneficiary.
var (
	account = ledger.Key{Org: "demo", ID: "eur"}
	amount  = money.Amount{Minor: 100, Currency: "EUR"}
)

// Beneficiary is the name that is screened.
const Beneficiary = "Ada Tiles GmbH"

// Payee has no account, so a peer is spared the search for earlier hits on it.
var Payee = process.Party{Texts: []process.Screenable{{Sort: process.Name, Text: Beneficiary}}}

// Hold is the money of a payment.
func Hold(reference process.Reference) ledger.Hold {
	return ledger.Hold{Reference: reference, Account: account, Amount: amount}
}

// Steps are a payment's steps.
type Steps struct {
	Records   *activities.Records
	Ledger    *activities.Ledger
	Screening *activities.Screening
	Rails     *Rails

	db             *store.DB
	partner        *sandbox.Sandbox
	web, callbacks *httptest.Server
}

// Open uses a database, and starts a sandbox partner in dir, whose verified callbacks go to settled.
func Open(ctx context.Context, database, dir string, settled func(context.Context, process.Reference) error) (s *Steps, err error) {
	s = &Steps{}
	if s.db, err = store.Open(ctx, database); err != nil {
		return nil, err
	}
	if err := s.db.Write(ctx, func(tx store.Tx) error {
		return ledger.Open(ctx, tx, account, money.Amount{Minor: 1e9, Currency: amount.Currency})
	}); err != nil {
		return nil, err
	}
	secret := signing.NewSecret()
	s.callbacks = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var event struct{ Data callback.Data }
		body, err := io.ReadAll(r.Body)
		if err = cmp.Or(err, signing.Verify([]string{secret}, r.Header, body), json.Unmarshal(body, &event)); err == nil {
			err = settled(r.Context(), event.Data.Reference)
		}
		if err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	if s.partner, err = sandbox.Open(ctx, filepath.Join(dir, "sandbox.db"), s.callbacks.URL, secret); err != nil {
		return nil, err
	}
	s.web = httptest.NewServer(s.partner)

	s.Records, s.Ledger = &activities.Records{DB: s.db}, &activities.Ledger{DB: s.db}
	s.Screening = &activities.Screening{DB: s.db, Screener: screening.NewYente(s.web.URL, "", string(sandbox.Name))}
	s.Rails = &Rails{db: s.db, carrier: rail.NewHTTP(s.web.URL, "", sandbox.KeyLife)}
	return s, nil
}

// Claim stores a new payment's first record, and returns it.
func (s *Steps) Claim(ctx context.Context, id string) (*pb.Status, error) {
	status, err := process.Asked(&pb.StartRequest{Org: string(account.Org), Id: id, Process: &pb.StartRequest_Payment{Payment: &pb.Payment{
		Account: string(account.ID), Amount: amount.Proto(), Beneficiary: &pb.Beneficiary{Name: Beneficiary, Iban: "DE89370400440532013000"},
	}}}, process.Caller{})
	if err == nil {
		err = process.Check(status)
	}
	if err != nil {
		return nil, err
	}
	return status, s.db.Write(ctx, func(tx store.Tx) error { _, err := tx.Claim(ctx, status); return err })
}

// Notify is empty, since the record's last write stores the notification too.
func Notify(context.Context) error { return nil }

// CheckEnded fails if a payment has no final record, since a peer must not win by leaving work out.
func (s *Steps) CheckEnded(ctx context.Context) error {
	open, err := s.db.OpenReferences(ctx)
	if len(open) > 0 {
		err = fmt.Errorf("%d payments have no final record", len(open))
	}
	return err
}

// Close stops the partner, and closes the database.
func (s *Steps) Close() error {
	s.web.Close()
	defer s.callbacks.Close()
	return errors.Join(s.partner.Close(), s.db.Close())
}
