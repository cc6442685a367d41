// Package partner makes the JSON calls that every partner adapter needs.
package partner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
)

// Timeout bounds one call.
const Timeout = 10 * time.Second

const maxAnswerBytes = 16 << 20

// HTTP follows no redirect: a transfer must go where the config says, or nowhere.
var HTTP = &http.Client{
	Timeout:       Timeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: otelhttp.NewTransport(&http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second,
	}),
}

// StatusError is an answer outside 2xx. It leaves the body out, which may repeat a name or an account number.
type StatusError int

func (e StatusError) Error() string {
	return fmt.Sprintf("the partner answered %d %s", int(e), http.StatusText(int(e)))
}

// IsNotFound reports whether the partner answered 404.
func IsNotFound(err error) bool { return errors.Is(err, StatusError(http.StatusNotFound)) }

// Client calls one partner.
type Client struct {
	URL string
	// Authorization is the value of that header, if the partner wants one.
	Authorization string
}

// NewClient makes a client that sends key, if there is one, under an authorization scheme.
func NewClient(address, scheme, key string) Client {
	client := Client{URL: strings.TrimSuffix(address, "/")}
	if key != "" {
		client.Authorization = scheme + " " + key
	}
	return client
}

// Get reads JSON into answer.
func (c Client) Get(ctx context.Context, path string, answer any) error {
	return c.do(ctx, http.MethodGet, path, nil, nil, answer)
}

// Post sends JSON once, and reads JSON into answer unless that is nil.
func (c Client) Post(ctx context.Context, path string, header http.Header, body, answer any) error {
	content, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return c.do(ctx, http.MethodPost, path, header, content, answer)
}

func (c Client) do(ctx context.Context, method, path string, header http.Header, body []byte, answer any) error {
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	maps.Copy(req.Header, header)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
		// Given GetBody, net/http would itself send again a request that has an Idempotency-Key.
		req.GetBody = nil
	}
	if c.Authorization != "" {
		req.Header.Set("Authorization", c.Authorization)
	}
	res, err := HTTP.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the partner did not answer: %w", failure.Err)
	} else if err != nil {
		return err
	}
	defer res.Body.Close()
	content, err := io.ReadAll(io.LimitReader(res.Body, maxAnswerBytes))
	if res.StatusCode/100 != 2 {
		return pause{StatusError(res.StatusCode), RetryAfter(res.Header, time.Now())}
	}
	if err == nil && answer != nil {
		err = json.Unmarshal(content, answer)
	}
	if err != nil {
		return fmt.Errorf("the partner's answer cannot be read: %w", err)
	}
	return nil
}
