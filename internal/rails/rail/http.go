package rail

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
)

// HTTP is a rail that speaks the protocol in docs/partners.md.
type HTTP struct {
	client  partner.Client
	keyLife time.Duration
}

// NewHTTP makes the adapter for the partner at a URL.
func NewHTTP(url, apiKey string, keyLife time.Duration) HTTP {
	return HTTP{client: partner.NewClient(url, "Bearer", apiKey), keyLife: keyLife}
}

// KeyLife implements Rail.
func (h HTTP) KeyLife() time.Duration { return h.keyLife }

// Send implements Rail.
func (h HTTP) Send(ctx context.Context, t Transfer) (Answer, error) {
	var answer Answer
	if err := h.client.Post(ctx, "/transfers", http.Header{"Idempotency-Key": {string(t.Reference)}}, t, &answer); err != nil {
		return Answer{}, failure(err)
	}
	return answer, check(answer, t.Reference)
}

// LookUp implements Rail.
func (h HTTP) LookUp(ctx context.Context, reference process.Reference) (Answer, error) {
	var answer Answer
	switch err := h.client.Get(ctx, "/transfers/"+string(reference), &answer); {
	case partner.IsNotFound(err):
		return Answer{Reference: reference, State: NotFound}, nil
	case err != nil:
		return Answer{}, failure(err)
	}
	return answer, check(answer, reference)
}

// Recall implements Rail. Nothing waits on Sluice's side, so it only asks.
func (h HTTP) Recall(ctx context.Context, reference process.Reference) (Answer, error) {
	if answer, err := h.LookUp(ctx, reference); err == nil {
		return answer, nil
	}
	return Answer{Reference: reference}, nil
}

func failure(err error) error {
	if partner.Refused(err) {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

func check(a Answer, reference process.Reference) error {
	switch {
	case a.Reference != reference:
		return errors.New("the partner's answer does not carry this transfer's reference")
	case a.Left() && a.Amount.Minor <= 0:
		return errors.New("the partner's answer says settled, without an amount")
	case !a.Known():
		return fmt.Errorf("the partner's answer has the unknown state %.30q", a.State)
	}
	return nil
}
