package server

import (
	"context"
	"encoding/json"

	"net/http"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/codes"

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
