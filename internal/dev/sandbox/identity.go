package sandbox

import (
	"net/http"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/screening/identity"
)

func (s *Sandbox) verify(r *http.Request) (struct{}, error) {
	request, err := decode[identity.Request](r)
	if err != nil {
		return struct{}{}, err
	}
	verdicts := []callback.Type{callback.VerificationPassed}
	switch name := request.Holder.Name; {
	case strings.Contains(name, "Unverified"):
		verdicts[0] = callback.VerificationFailed
	case strings.Contains(name, "Review"):
		verdicts[0] = callback.VerificationReview
	case strings.Contains(name, "Silent"):
		verdicts = nil
	}
	return struct{}{}, s.announce(r.Context(), callback.Data{Reference: request.Reference}, verdicts, func(tx store.Tx) (bool, error) {
		return tx.Changed(r.Context(), `INSERT INTO verifications VALUES ($1) ON CONFLICT DO NOTHING`, request.Reference)
	})
}
