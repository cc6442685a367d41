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
	decision := func(wait pb.Wait, verdict pb.Verdict) func(context.Context, event) error {
		return func(ctx context.Context, e event) error { return s.takeWord(ctx, e, wait, verdict) }
	}
	switch t {
	case callback.TransferSettled:
		return decision(pb.Wait_WAIT_SETTLEMENT, process.Approve)
	case callback.TransferDeclined:
		return decision(pb.Wait_WAIT_SETTLEMENT, process.Reject)
	case callback.TransferNoted:
		return s.takeNote
	case callback.VerificationPassed:
		return decision(pb.Wait_WAIT_VERIFICATION, process.Approve)
	case callback.VerificationFailed:
		return decision(pb.Wait_WAIT_VERIFICATION, process.Reject)
	case callback.VerificationReview:
		return decision(pb.Wait_WAIT_VERIFICATION, process.Review)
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

// subject reads the process that an event is about, if it was sent to this partner and has such a wait.
func (s *Server) subject(ctx context.Context, e event, wait pb.Wait) (store.Record, error) {
	record, err := transfer.SentTo(ctx, s.db, e.partner, process.Reference(process.Tidy(string(e.Reference), process.MaxName)))
	if err == nil && process.TraitsOf(record.Status).PartnerWait != wait {
		err = store.ErrNotFound
	}
	return record, err
}

// takeWord turns an event into the partner's decision.
func (s *Server) takeWord(ctx context.Context, e event, wait pb.Wait, verdict pb.Verdict) error {
	d := &pb.Decision{DecisionId: e.id, Actor: e.actor(), Wait: wait, Verdict: verdict, Comment: e.Reason}
	if wait == pb.Wait_WAIT_SETTLEMENT && verdict == process.Approve {
		if e.Amount.Minor <= 0 {
			return errNoAmount
		}
		d.Amount = e.Amount.Proto()
	}
	if wait == pb.Wait_WAIT_SETTLEMENT && verdict == process.Reject {
		d.BankReason = payments.BankReason(e.Code)
	}
	record, err := s.subject(ctx, e, wait)
	if err != nil {
		return err
	}
	_, err = s.accept(ctx, process.ReferenceOf(record.Status), d)
	return err
}

// takeNote keeps a rail's remark on a payment, such as the result of checking the payee or a notice of change. It decides nothing.
func (s *Server) takeNote(ctx context.Context, e event) error {
	change, err := payments.ChangeNotice(e.Code, e.Change)
	if err != nil {
		return err
	}
	if e.Reason == "" && change == nil {
		return process.Invalid("data.reason", "is required")
	}
	record, err := s.subject(ctx, e, pb.Wait_WAIT_SETTLEMENT)
	if err != nil {
		return err
	}
	_, err = s.accept(ctx, process.ReferenceOf(record.Status),
		&pb.Decision{DecisionId: e.id, Actor: e.actor(), Verdict: process.Note, Comment: e.Reason, Change: change})
	return err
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
	payment, err := s.subject(ctx, e, pb.Wait_WAIT_SETTLEMENT)
	if err != nil {
		return err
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
		if err := s.takeWord(ctx, settled, pb.Wait_WAIT_SETTLEMENT, process.Approve); err != nil {
			return err
		}
	}
	_, _, err = s.start(ctx, asked)
	return err
}
