package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

const (
	orderLost        mishap = "order lost"
	orderLate        mishap = "order arrives after its sender gave up"
	answerLost       mishap = "answer to an order lost"
	callbackRaced    mishap = "callback sent twice at once"
	callbackRepeated mishap = "callback sent again later"
	callbackPassed   mishap = "callback overtaken"
	callbackOverdue  mishap = "callback held past the deadline"
)

// settlementDeadline is short, so that payments time out during the campaign.
const settlementDeadline = 3 * time.Second

// unreliablePartner is the sandbox, outside all that is killed, behind a post that mistreats messages.
type unreliablePartner struct {
	c      *campaign
	books  *sandbox.Sandbox
	secret string
	// direct reaches the sandbox unharmed. Sluice goes through link.
	direct partner.Client
	link   *link

	orders, callbacks *deck[mishap]
	// ordered has the references that it has seen.
	ordered sync.Map
}

func newUnreliablePartner(c *campaign) *unreliablePartner {
	p := &unreliablePartner{
		c: c, secret: signing.NewSecret(),
		orders: newDeck(c.dice("orders"), map[mishap]int{unharmed: 25, orderLost: 1, orderLate: 2, answerLost: 2}),
		callbacks: newDeck(c.dice("callbacks"), map[mishap]int{
			unharmed: 20, callbackRaced: 4, callbackRepeated: 2, callbackPassed: 3, callbackOverdue: 1,
		}),
	}
	serve := func(h http.Handler) *httptest.Server {
		s := httptest.NewServer(h)
		c.t.Cleanup(s.Close)
		return s
	}
	var err error
	p.books, err = sandbox.Open(c.ctx, filepath.Join(c.t.TempDir(), "sandbox.db"), serve(http.HandlerFunc(p.relay)).URL, p.secret)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { assert.NoError(c.t, p.books.Close()) })
	p.direct = partner.Client{URL: serve(p.books).URL}
	p.link = newLink(c.t, serve(http.HandlerFunc(p.receive)).Listener.Addr().String())
	return p
}

// receive takes Sluice's calls.
func (p *unreliablePartner) receive(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || r.URL.Path != "/transfers" {
		p.books.ServeHTTP(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	var order struct{ Reference, Memo string }
	if err := json.Unmarshal(body, &order); err != nil {
		p.c.found(checkAnswers, "order %s: %v", body, err)
	}
	if early := time.Until(p.c.midnight.At); strings.Contains(order.Memo, onTheDay) && early > 0 {
		p.c.found(checkDay, "%s came %s before its day", order.Reference, early)
	}
	p.awaitCancellation(order.Memo)
	unanswered := func() { _ = p.direct.Post(p.c.ctx, r.URL.Path, r.Header, json.RawMessage(body), nil) }
	if _, again := p.ordered.LoadOrStore(order.Reference, true); order.Memo == killInFlight && !again {
		unanswered()
		p.killSender(r)
		panic(http.ErrAbortHandler)
	}
	switch p.c.draw(p.orders) {
	case unharmed:
		p.books.ServeHTTP(w, r)
		return
	case answerLost:
		unanswered()
	case orderLate:
		// The retry's look-up finds nothing, so only the idempotency key stands between this and a second transfer.
		p.c.later(4*time.Second, unanswered)
	}
	panic(http.ErrAbortHandler)
}

// cancelInFlight is a memo, which the payment's id follows.
const cancelInFlight = "cancel "

// awaitCancellation holds an order with that memo while its maker cancels. Chance seldom hits the few
// milliseconds in which the money is leaving and the workflow does not know.
func (p *unreliablePartner) awaitCancellation(memo string) {
	if id, ok := strings.CutPrefix(memo, cancelInFlight); ok {
		p.c.mishaps.add("cancellation while the order is on its way")
		cancel := &pb.DecideRequest{Org: "demo", Id: id, DecisionId: "in-flight", Verdict: process.Cancel}
		select {
		case <-p.c.later(0, func() { p.c.decide(p.c.maker, cancel) }):
		case <-time.After(2 * time.Second):
		}
	}
}

// killInFlight is the memo of an order whose worker dies after the partner has taken it, and before it hears of that.
const killInFlight = "kill the workers"

// killSender returns once the order's sender is gone, or has given up.
func (p *unreliablePartner) killSender(order *http.Request) {
	select {
	case p.c.nextFaults <- p.c.killWorkers:
		p.c.mishaps.add("workers killed in the middle of a batch's send")
		<-order.Context().Done()
	case <-order.Context().Done():
	}
}

// relay takes the sandbox's callbacks, and answers for their delivery.
func (p *unreliablePartner) relay(_ http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	deliver := func() { p.deliver(r.Header.Get(signing.HeaderID), body) }
	switch p.c.draw(p.callbacks) {
	case callbackPassed:
		p.c.later(time.Second, deliver)
		return
	case callbackOverdue:
		p.c.later(settlementDeadline+5*time.Second, deliver)
		return
	case callbackRaced:
		p.c.later(0, deliver)
	case callbackRepeated:
		p.c.later(2*time.Second, deliver)
	}
	<-p.c.later(0, deliver)
}

func (p *unreliablePartner) deliver(id string, body []byte) {
	var e struct {
		Type callback.Type
		Data callback.Data
	}
	if err := json.Unmarshal(body, &e); err != nil {
		p.c.found(checkAnswers, "callback %s: %v", id, err)
		return
	}
	err := p.c.persist(func(ctx context.Context, at door) error {
		header, err := signing.Sign(p.secret, id, time.Now(), body)
		if err != nil {
			return err
		}
		return partner.Client{URL: "http://" + at.callbacks.addr()}.Post(ctx, "/v1/callbacks/sandbox", header, json.RawMessage(body), nil)
	})
	if err != nil {
		p.c.found(checkAnswers, "callback %s: %v", body, err)
		return
	}
	p.c.promises.callback(id, e.Type, e.Data)
}
