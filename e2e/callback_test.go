package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func TestCallbacksNeedAFreshSignatureOverTheirBody(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", silent)
	body := testbed.Settled(w.Maker.AwaitWait("p", settlement))
	post := func(signed string, at time.Time) int {
		header, err := signing.Sign(w.CallbackSecret, "e1", at, []byte(signed))
		require.NoError(t, err)
		code, _, _ := testbed.Fetch(t, http.MethodPost, w.HTTPURL+"/v1/callbacks/sandbox", header, body)
		return code
	}
	assert.Equal(t, http.StatusUnauthorized, post(body+" ", time.Now()))
	assert.Equal(t, http.StatusUnauthorized, post(body, time.Now().Add(-time.Hour)))
	assert.Equal(t, http.StatusUnauthorized, w.CallBackAs(sandbox.Name, signing.NewSecret(), "e1", body))
	assert.Equal(t, http.StatusUnauthorized, w.CallBackAs("nobody", w.CallbackSecret, "e1", body))
	assert.Empty(t, w.Operator.Status("p").GetDecisions())

	assert.Equal(t, http.StatusOK, post(body, time.Now()))
	assert.Equal(t, "e1", w.Operator.AwaitEnd("p", process.Completed).GetDecisions()[0].GetDecisionId())
}

func TestAPartnerReachesOnlyWhatWasSentToIt(t *testing.T) {
	old, current := signing.NewSecret(), signing.NewSecret()
	w := testbed.Up(t, testbed.WithConfig(t, fmt.Sprintf("partners: {other: {secrets: [%s, %s]}}", current, old)))
	w.Maker.Pay("sent", silent)
	w.Maker.Pay("unsent", testbed.NeedsApproval)
	sent, unsent := w.Maker.AwaitWait("sent", settlement), w.Maker.AwaitWait("unsent", approval)

	for _, secret := range []string{old, current} {
		assert.Equal(t, http.StatusNotFound, w.CallBackAs("other", secret, "e1", testbed.Declined(sent)), "both secrets verify")
	}
	assert.Equal(t, http.StatusNotFound, w.CallBack(testbed.Settled(unsent)))
	assert.Equal(t, http.StatusNotFound, w.CallBack(testbed.Settled(&pb.Status{Reference: "unheard-of"})))
	assert.Empty(t, w.Operator.Status("sent").GetDecisions())
	assert.Empty(t, w.Operator.Status("unsent").GetDecisions())
}

func TestCallbacksMayCarryWhatSluiceDoesNotKnow(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", silent)
	s := w.Maker.AwaitWait("p", settlement)
	assert.Equal(t, http.StatusOK, w.CallBack(`{"type": "weather.changed", "data": [1, 2]}`))
	assert.Equal(t, http.StatusBadRequest, w.CallBack(`not json`))
	assert.Equal(t, http.StatusBadRequest, w.CallBack(testbed.Event(callback.TransferSettled, s, "100.001", "EUR")))
	assert.Equal(t, http.StatusOK, w.CallBack(strings.Replace(testbed.Settled(s), `"reference"`, `"fee": {"x": 1}, "reference"`, 1)))
	w.Maker.AwaitEnd("p", process.Completed)
	assert.Equal(t, http.StatusOK, w.CallBack(testbed.Settled(s)), "the same news under another id")
	w.AssertPaid()
}

func TestACallbackIsKeptWithNoWorker(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", silent)
	s := w.Maker.AwaitWait("p", settlement)
	resume := w.WithoutWorker()
	assert.Equal(t, http.StatusOK, w.CallBack(testbed.Settled(s)))
	resume()
	w.Maker.AwaitEnd("p", process.Completed)
}
