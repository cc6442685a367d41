package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

type attempt struct {
	delivery
	taken  bool
	result string
	// asked is the pause that a refusal asked for.
	asked time.Duration
}

// send returns an error only for Sluice's own failure.
func (c *Courier) send(ctx context.Context, e Endpoint, d delivery) (attempt, error) {
	event, err := c.db.Event(ctx, e.Org, d.number)
	if err != nil {
		return attempt{}, err
	}
	req, err := c.signed(ctx, e, event)
	if err != nil {
		return attempt{}, err
	}
	res, err := c.client.Do(req)
	if err != nil {
		return attempt{delivery: d, result: whyNot(err)}, ctx.Err()
	}
	defer res.Body.Close()
	_, _ = io.CopyN(io.Discard, res.Body, 4<<10)
	a := attempt{delivery: d, taken: res.StatusCode/100 == 2, result: strconv.Itoa(res.StatusCode)}
	if !a.taken {
		a.asked = min(longestPause, partner.RetryAfter(res.Header, time.Now()))
	}
	return a, nil
}

func (c *Courier) signed(ctx context.Context, e Endpoint, event *pb.Event) (*http.Request, error) {
	body, err := protojson.MarshalOptions{EmitDefaultValues: true, Resolver: protoform.Types}.Marshal(event)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	secret, older, err := e.signers(c.keys)
	if err != nil {
		return nil, err
	}
	req.Header, err = signing.Sign(secret, event.GetId(), time.Now(), body, older...)
	return req, err
}

// whyNot is shown to the customer, so it tells nothing of the network that Sluice is in.
func whyNot(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unresolved || errors.Is(err, ErrPrivate):
		return "the name has no public address"
	case untrusted:
		return "the certificate is not trusted"
	case os.IsTimeout(err):
		return "no answer in " + partner.Timeout.String()
	default:
		return "the connection failed"
	}
}
