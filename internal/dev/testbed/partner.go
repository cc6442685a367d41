package testbed

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// Transfers reads the sandbox partner's own books.
func (w *World) Transfers() []rail.Answer {
	w.T.Helper()
	_, _, body := Fetch(w.T, http.MethodGet, w.SandboxURL+"/transfers", nil, "")
	return DecodeJSON[sandbox.Books](w.T, body).Transfers
}

// Event is the body of a partner's callback about a payment.
func Event(kind callback.Type, s *pb.Status, value, currency string) string {
	return fmt.Sprintf(`{"type": %q, "data": {"reference": %q, "amount": {"value": %q, "currency": %q}}}`, kind, s.GetReference(), value, currency)
}

// Settled is the callback that settles a payment of 100 EUR.
func Settled(s *pb.Status) string { return Event(callback.TransferSettled, s, "100.00", "EUR") }

// Declined is the callback that declines it.
func Declined(s *pb.Status) string { return Event(callback.TransferDeclined, s, "100.00", "EUR") }

// CallBack posts an event as the sandbox partner would, and returns the status code.
func (w *World) CallBack(body string) int {
	w.T.Helper()
	return w.CallBackAs(sandbox.Name, w.CallbackSecret, rand.Text(), body)
}

// CallBackAs posts an event with this partner's name, secret and event id.
func (w *World) CallBackAs(partner process.Partner, secret, id, body string) int {
	w.T.Helper()
	header, err := signing.Sign(secret, id, time.Now(), []byte(body))
	require.NoError(w.T, err)
	code, _, _ := Fetch(w.T, http.MethodPost, w.HTTPURL+"/v1/callbacks/"+string(partner), header, body)
	return code
}

// Received is the event for 100 EUR.
func Received(id, org, account, sender string) string {
	return fmt.Sprintf(`{"type": "transfer.received", "data": {"id": %q, "org": %q, "account": %q,
		"amount": {"value": "100.00", "currency": "EUR"}, "sender": {"name": %q}}}`, id, org, account, sender)
}

// PayIn reports 100 EUR for an account of demo, and returns the id of the process.
func (w *World) PayIn(id, account, sender string) string {
	w.T.Helper()
	require.Equal(w.T, http.StatusOK, w.CallBack(Received(id, "demo", account, sender)))
	return "in~sandbox~" + id
}

// SendBack reports a return under an event id, and returns the id of the process.
func (w *World) SendBack(payment *pb.Status, eventID, value, currency string) string {
	w.T.Helper()
	require.Equal(w.T, http.StatusOK, w.CallBackAs(sandbox.Name, w.CallbackSecret, eventID, Event(callback.TransferReturned, payment, value, currency)))
	return "return~" + payment.GetReference() + "~" + eventID
}
