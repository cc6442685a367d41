package server

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

const maxCallbackBytes = 256 << 10

// serveCallback answers 2xx only once the event is durably kept.
func (s *Server) serveCallback(w http.ResponseWriter, r *http.Request) {
	began, code := time.Now(), codes.OK
	if err := s.takeCallback(w, r); err != nil {
		told := s.translate(r.Context(), err)
		code = told.code
		writeError(w, told)
	} else {
		writeJSON(w, http.StatusOK, []byte("{}"))
	}
	s.observe(r.Context(), "Callback", code, began)
}

func (s *Server) takeCallback(w http.ResponseWriter, r *http.Request) error {
	body, unread := readBody(w, r, maxCallbackBytes)
	if unread != nil {
		return unread
	}
	partner := process.Partner(r.PathValue("partner"))
	if err := signing.Verify(s.config.Partners[partner].Secrets, r.Header, body); err != nil {
		return fail(codes.Unauthenticated, unauthenticated, "%s", strings.ToValidUTF8(err.Error(), "?"))
	}
	ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
	defer cancel()
	return s.takeEvent(ctx, partner, r.Header.Get(signing.HeaderID), body)
}

func (s *Server) takeEvent(ctx context.Context, partner process.Partner, id string, body []byte) error {
	var problems process.Problems
	if problems.Line(signing.HeaderID, id, process.MaxDecisionID); !utf8.ValidString(id) {
		problems.Add(signing.HeaderID, "is not UTF-8")
	}
	var event callback.Event
	if problems.Check("body", json.Unmarshal(body, &event)) && event.Type == "" {
		problems.Add("type", "is required")
	}
	// A batch brings thousands of words a second, and none of them starts anything.
	limit := s.writes
	if _, isWord := meanings[event.Type]; isWord {
		limit = s.reads
	}
	if err := cmp.Or(limit.admit(process.ActorKey(&pb.Actor{Subject: string(partner)})), problems.Err()); err != nil {
		return err
	}

	handle := s.handler(event.Type)
	if handle == nil {
		return s.db.KeepEvent(ctx, partner, id, body)
	}
	e, err := readEvent(partner, id, event.Data)
	if err != nil {
		return err
	}
	return handle(ctx, e)
}
