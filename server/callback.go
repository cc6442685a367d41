package server

import (
	"context"
	"encoding/json"

	"net/http"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/callback"
	"github.com/sluice-gateway/sluice/internal/process"
)

const maxCallbackBytes = 256 << 10

// serveCallback answers 2xx only once the event is durably kept.
func (s *Server) serveCallback(w http.ResponseWriter, r *http.Request) {
	body, unread := readBody(w, r, maxCallbackBytes)
	if unread != nil {
		writeError(w, unread)
		return
	}
	partner := process.Partner(r.PathValue("partner"))
	if err := callback.Verify(s.config.Partners[partner].Secrets, r.Header, body); err != nil {
		writeError(w, fail(codes.Unauthenticated, unauthenticated, "%s", strings.ToValidUTF8(err.Error(), "?")))
		return
	}
	if err := s.takeEvent(r.Context(), partner, r.Header.Get(callback.HeaderID), body); err != nil {
		writeError(w, s.translate(r.Context(), err))
		return
	}
	writeJSON(w, http.StatusOK, []byte("{}"))
}

func (s *Server) takeEvent(ctx context.Context, partner process.Partner, id string, body []byte) error {
	var problems process.Problems
	if problems.Line(callback.HeaderID, id, process.MaxDecisionID); !utf8.ValidString(id) {
		problems.Add(callback.HeaderID, "is not UTF-8")
	}
	var event callback.Event
	if problems.Check("body", json.Unmarshal(body, &event)) && event.Type == "" {
		problems.Add("type", "is required")
	}
	if err := problems.Err(); err != nil {
		return err
	}

	switch event.Type {
	case callback.TransferSettled, callback.TransferDeclined:
		return s.takeSettlement(ctx, partner, id, event)
	case callback.TransferReceived, callback.TransferReturned:
		return errLater
	default:
		return s.db.KeepEvent(ctx, partner, id, body)
	}
}

var errLater = fail(codes.Unavailable, notSupported, "this release cannot act on the event; send it again later")

func (s *Server) takeSettlement(ctx context.Context, partner process.Partner, id string, event callback.Event) error {
	var data callback.Data
	if len(event.Data) == 0 {
		return process.Invalid("data", "is required")
	}
	if err := json.Unmarshal(event.Data, &data); err != nil {
		return process.Invalid("data", "%s", err)
	}
	d := &pb.Decision{
		DecisionId: id, Actor: &pb.Actor{Subject: string(partner), Partner: true},
		Wait: pb.Wait_WAIT_SETTLEMENT, Verdict: process.Reject, Comment: process.Tidy(data.Reason, process.MaxMemo),
	}
	if event.Type == callback.TransferSettled {
		if data.Amount.Minor <= 0 {
			return process.Invalid("data.amount", "is required, and must be greater than zero")
		}
		d.Verdict, d.Amount = process.Approve, data.Amount.Proto()
	}
	record, err := s.db.SentTo(ctx, partner, data.Reference)
	if err != nil {
		return err
	}
	if record, err = s.accept(ctx, process.ReferenceOf(record.Status), d); err != nil {
		return err
	}
	if process.Contradicts(record.Status, d) {
		return errLater
	}
	return nil
}
