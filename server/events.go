package server

import (
	"cmp"
	"context"
	"encoding/json"

	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/kinds/returns"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// event is a verified callback of a known type.
type event struct {
	callback.Data
	partner process.Partner
	id      string
}

func (e event) actor() *pb.Actor { return &pb.Actor{Subject: string(e.partner), Partner: true} }

// handler returns what acts on a type of event, or nil.
func (s *Server) handler(t callback.Type) func(context.Context, event) error {
	if _, isWord := meanings[t]; isWord {
		return func(ctx context.Context, e event) error { return s.takeWord(ctx, e, t) }
	}
	switch t {
	case callback.TransferReceived:
		return s.takePayIn
	case callback.TransferReturned:
		return s.takeReturn
	default:
		return nil
	}
}

func readEvent(partner process.Partner, id string, data json.RawMessage) (event, error) {
	e := event{partner: partner, id: id}
	if len(data) == 0 {
		return e, process.Invalid("data", "is required")
	}
	if err := json.Unmarshal(data, &e.Data); err != nil {
		return e, process.Invalid("data", "%s", err)
	}
	e.Reason = process.Tidy(e.Reason, process.MaxMemo)
	return e, nil
}

var errNoAmount = process.Invalid("data.amount", "is required, and must be greater than zero")

// subject is the reference that an event is about.
func (e event) subject() process.Reference {
	return process.Reference(process.Tidy(string(e.Reference), process.MaxName))
}

func (s *Server) takePayIn(ctx context.Context, e event) error {
	switch {
	case len(s.config.Partners[e.partner].Currencies) == 0:
		return fail(codes.PermissionDenied, roleRequired, "only a partner that carries payments can report money received")
	case e.ID == "":
		return process.Invalid("data.id", "is required: it keeps the money from being credited twice")
	case e.Amount.Minor <= 0:
		return errNoAmount
	}
	told := payins.New(payins.Received(e.partner, e.Data), s.world.Rules)
	stored, _, err := s.start(ctx, told)
	if err != nil && payins.Repeats(stored.Status, told) {
		_, _, err = s.start(ctx, stored.Status)
	}
	return err
}

func (s *Server) takeReturn(ctx context.Context, e event) error {
	var amount *pb.Money
	if e.Amount.Currency != "" {
		if amount = e.Amount.Proto(); e.Amount.Minor <= 0 {
			return errNoAmount
		}
	}
	payment, err := transfer.SentTo(ctx, s.db, e.partner, e.subject())
	if err != nil || process.TraitsOf(payment.Status).PartnerWait != pb.Wait_WAIT_SETTLEMENT {
		return cmp.Or(err, store.ErrNotFound)
	}
	if e.Resembles != "" {
		// A pay-in can ask whether it is a second credit, and brings it to the same account.
		e.Org, e.Account = process.Org(payment.GetOrg()), process.AccountID(payment.GetPayment().GetAccount())
		e.Sender.Name = cmp.Or(e.Sender.Name, payment.GetPayment().GetBeneficiary().GetName())
		return s.takePayIn(ctx, e)
	}
	asked := returns.New(payment.Status, cmp.Or(e.ID, e.id), amount, e.Reason)
	asked.GetReturn().BankReason = payments.BankReason(e.Code)

	// Money that came back must have left, whether or not the rail has said so yet.
	settled := e
	settled.Amount, settled.Reason = payments.Moved(payment.GetPayment()), payments.ImpliedByReturn
	told := process.Find(payment.Status, &pb.Decision{DecisionId: e.id, Actor: e.actor()}) != nil
	if !payments.Paid(payment.Status) && !told {
		if err := s.takeWord(ctx, settled, callback.TransferSettled); err != nil {
			return err
		}
	}
	_, _, err = s.start(ctx, asked)
	return err
}
