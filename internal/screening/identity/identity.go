// Package identity asks a partner to verify an applicant. The verdict comes back as a callback.
package identity

import (
	"context"
	"net/http"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Request is the body of POST /verifications.
type Request struct {
	Reference process.Reference `json:"reference"`
	Holder    Party             `json:"holder"`
	Owners    []Party           `json:"owners"`
}

// Party is a person or a company.
type Party struct {
	Name    string `json:"name"`
	Country string `json:"country,omitempty"`
}

// HTTP is a partner that speaks the protocol in docs/partners.md.
type HTTP struct{ client partner.Client }

// NewHTTP makes the adapter for the partner at a URL.
func NewHTTP(url, apiKey string) HTTP { return HTTP{partner.NewClient(url, "Bearer", apiKey)} }

// Ask requests a verification, with its reference as the idempotency key.
func (h HTTP) Ask(ctx context.Context, r Request) error {
	return h.client.Post(ctx, "/verifications", http.Header{"Idempotency-Key": {string(r.Reference)}}, r, nil)
}
