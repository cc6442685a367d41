package server

import (
	"cmp"
	"context"
	"errors"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/yield"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// word is an event that becomes the partner's decision on something that it was sent.
type word struct {
	event
	kind callback.Type
}

var meanings = map[callback.Type]struct {
	wait    pb.Wait
	verdict pb.Verdict
}{
	callback.TransferSettled:    {pb.Wait_WAIT_SETTLEMENT, process.Approve},
	callback.TransferDeclined:   {pb.Wait_WAIT_SETTLEMENT, process.Reject},
	callback.TransferNoted:      {pb.Wait_WAIT_SETTLEMENT, process.Note},
	callback.VerificationPassed: {pb.Wait_WAIT_VERIFICATION, process.Approve},
	callback.VerificationFailed: {pb.Wait_WAIT_VERIFICATION, process.Reject},
	callback.VerificationReview: {pb.Wait_WAIT_VERIFICATION, process.Review},
}

func (w word) offer() (_ store.Offer, err error) {
	means := meanings[w.kind]
	d := &pb.Decision{DecisionId: w.id, Actor: w.actor(), Wait: means.wait, Verdict: means.verdict, Comment: w.Reason}
	switch w.kind {
	case callback.TransferSettled:
		if d.Amount = w.Amount.Proto(); w.Amount.Minor <= 0 {
			err = errNoAmount
		}
	case callback.TransferDeclined:
		d.BankReason = payments.BankReason(w.Code)
	case callback.TransferNoted:
		// A remark, such as the result of checking the payee or a notice of change, decides nothing.
		d.Wait = pb.Wait_WAIT_UNSPECIFIED
		if d.Change, err = payments.ChangeNotice(w.Code, w.Change); err == nil && w.Reason == "" && d.Change == nil {
			err = process.Invalid("data.reason", "is required")
		}
	}
	return store.Offer{Reference: w.subject(), Decision: d, PartnerWait: means.wait}, err
}

// takeWord shares its transaction with the callbacks that come at the same time, as a batch's do.
func (s *Server) takeWord(ctx context.Context, e event, kind callback.Type) error {
	// An inbox gives way to payments, and must not make their callbacks do so.
	accepted, err := s.words.Ask(yield.Never(ctx), word{e, kind})
	if err != nil {
		return err
	}
	return s.passOn(ctx, accepted)
}

// takeWords is takeWord for many, and says what is wrong with each.
func (s *Server) takeWords(ctx context.Context, words []word) (failures []error, err error) {
	accepted, err := s.acceptWords(ctx, words)
	failures = make([]error, len(words))
	for i := 0; err == nil && i < len(accepted); i++ {
		// A decision that is stored and not signalled is sent by the sweep, so after an outage the rest need not wait.
		if failures[i] = s.passOn(ctx, accepted[i]); accepted[i].Err == nil {
			err = failures[i]
		}
	}
	return failures, err
}

// acceptWords stores some words together.
func (s *Server) acceptWords(ctx context.Context, words []word) ([]store.Acceptance, error) {
	references := make([]process.Reference, len(words))
	for i, w := range words {
		references[i] = w.subject()
	}
	sentTo, err := transfer.PartnersOf(ctx, s.db, references)
	if err != nil {
		return nil, err
	}
	all := make([]store.Acceptance, len(words))
	var offers []store.Offer
	var places []int
	for i, w := range words {
		var offer store.Offer
		switch offer, all[i].Err = w.offer(); {
		case all[i].Err != nil:
		case sentTo[offer.Reference] != w.partner:
			// A restore may have lost it, and then the partner must call again.
			all[i].Err = cmp.Or(store.Stopped(ctx, s.db), store.ErrNotFound)
		default:
			offers, places = append(offers, offer), append(places, i)
		}
	}
	if len(offers) == 0 {
		return all, nil
	}
	return all, s.db.Write(ctx, func(tx store.Tx) error {
		accepted, err := tx.AcceptAll(ctx, offers)
		for i, a := range accepted {
			all[places[i]] = a
		}
		return err
	})
}

// passOn signals a decision that is pending. One that was refused is offered again alone, which says why in the API's words.
func (s *Server) passOn(ctx context.Context, a store.Acceptance) (err error) {
	switch {
	case errors.Is(a.Err, store.ErrIDReused), errors.Is(a.Err, store.ErrNoRoom):
		_, err = s.accept(ctx, process.ReferenceOf(a.Record.Status), a.Decision)
	case a.Err != nil:
		return a.Err
	case a.Decision.GetOutcome() == process.Pending:
		_, err = s.deliver(ctx, a.Record, a.Decision)
	}
	return err
}
