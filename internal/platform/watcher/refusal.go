package watcher

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/option"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	maxErrorBytes = 64 << 10
	maxErrorRunes = 500
)

// Refusal is a model's reply that cannot be used.
type Refusal struct {
	Status int
	// Text is the reply's own words, without the key.
	Text string
	// Final is set if asking again cannot help. If not, RetryAfter may say when to.
	Final      bool
	RetryAfter time.Duration
}

func (r Refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the model answered %d %s: %s", r.Status, http.StatusText(r.Status), r.Text), ": ")
}

// catchRefusal reads an error reply before the client library does, which knows only OpenAI's shape of it.
func (m *Model) catchRefusal(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err != nil || res.StatusCode < http.StatusBadRequest {
		return res, err
	}
	defer res.Body.Close()
	// If the body breaks off, the status has to do.
	body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes))
	r := Refusal{Status: res.StatusCode, Text: m.key.hideIn(complaintIn(body))}
	passing := r.Status >= 500 || slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, r.Status)
	// A spent quota is a 429 too.
	r.Final = !passing || strings.Contains(string(body), `"insufficient_quota"`)
	r.RetryAfter = min(partner.RetryAfter(res.Header, time.Now()), time.Minute)
	return nil, r
}

// complaintIn finds the message in an error's body, which Google wraps in a list. A body of another shape is its own message.
func complaintIn(body []byte) string {
	var replies []struct{ Error struct{ Message string } }
	if json.Unmarshal([]byte("["+strings.Trim(string(body), "[] \r\n")+"]"), &replies) != nil || len(replies) == 0 {
		return string(body)
	}
	return cmp.Or(replies[0].Error.Message, string(body))
}

type apiKey string

var (
	word = regexp.MustCompile(`[^\s"',]+`)
	mask = regexp.MustCompile(`\*{3}|[\w-](\.{3}|…)\w`)
)

// hideIn makes a short line of a text, without any word that has a part of the key or looks like a masked one.
func (k apiKey) hideIn(text string) string {
	const telling = 8
	part := min(telling, len(k))
	text = word.ReplaceAllStringFunc(strings.ToValidUTF8(text, "?"), func(w string) string {
		secret := mask.MatchString(w)
		for i := 0; k != "" && !secret && i+part <= len(k); i++ {
			secret = strings.Contains(w, string(k[i:i+part]))
		}
		if secret {
			return "[key]"
		}
		return w
	})
	return process.Tidy(text, maxErrorRunes)
}
