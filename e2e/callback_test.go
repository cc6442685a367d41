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
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func TestCallbacksNeedAFreshSignatureOverTheirBody(t *testing.T) {
	w := up(t)
	w.maker.pay("p", silent)
	body := settled(w.maker.awaitWait("p", settlement))
	post := func(signed string, at time.Time) int {
		header, err := callback.Sign(w.CallbackSecret, "e1", at, []byte(signed))
		require.NoError(t, err)
		code, _, _ := fetch(t, http.MethodPost, w.HTTPURL+"/v1/callbacks/sandbox", header, body)
		return code
	}
	assert.Equal(t, http.StatusUnauthorized, post(body+" ", time.Now()))
	assert.Equal(t, http.StatusUnauthorized, post(body, time.Now().Add(-time.Hour)))
	assert.Equal(t, http.StatusUnauthorized, w.callBackAs(sandbox.Name, callback.NewSecret(), "e1", body))
	assert.Equal(t, http.StatusUnauthorized, w.callBackAs("nobody", w.CallbackSecret, "e1", body))
	assert.Empty(t, w.operator.status("p").GetDecisions())

	assert.Equal(t, http.StatusOK, post(body, time.Now()))
	assert.Equal(t, "e1", w.operator.awaitEnd("p", process.Completed).GetDecisions()[0].GetDecisionId())
}

func TestAPartnerReachesOnlyWhatWasSentToIt(t *testing.T) {
	old, current := callback.NewSecret(), callback.NewSecret()
	w := up(t, withConfig(t, fmt.Sprintf("partners: {other: {secrets: [%s, %s]}}", current, old)))
	w.maker.pay("sent", silent)
	w.maker.pay("unsent", needsApproval)
	sent, unsent := w.maker.awaitWait("sent", settlement), w.maker.awaitWait("unsent", approval)

	for _, secret := range []string{old, current} {
		assert.Equal(t, http.StatusNotFound, w.callBackAs("other", secret, "e1", declined(sent)), "both secrets verify")
	}
	assert.Equal(t, http.StatusNotFound, w.callBack(settled(unsent)))
	assert.Equal(t, http.StatusNotFound, w.callBack(settled(&pb.Status{Reference: "unheard-of"})))
	assert.Empty(t, w.operator.status("sent").GetDecisions())
	assert.Empty(t, w.operator.status("unsent").GetDecisions())
}

func TestCallbacksMayCarryWhatSluiceDoesNotKnow(t *testing.T) {
	w := up(t)
	w.maker.pay("p", silent)
	s := w.maker.awaitWait("p", settlement)
	assert.Equal(t, http.StatusOK, w.callBack(`{"type": "weather.changed", "data": [1, 2]}`))
	assert.Equal(t, http.StatusBadRequest, w.callBack(`not json`))
	assert.Equal(t, http.StatusBadRequest, w.callBack(event(callback.TransferSettled, s, "100.001", "EUR")))
	assert.Equal(t, http.StatusOK, w.callBack(strings.Replace(settled(s), `"reference"`, `"fee": {"x": 1}, "reference"`, 1)))
	w.maker.awaitEnd("p", process.Completed)
	assert.Equal(t, http.StatusOK, w.callBack(settled(s)), "the same news under another id")
	w.assertPaid()
}

func TestACallbackIsKeptWithNoWorker(t *testing.T) {
	w := up(t)
	w.maker.pay("p", silent)
	s := w.maker.awaitWait("p", settlement)
	resume := w.withoutWorker()
	assert.Equal(t, http.StatusOK, w.callBack(settled(s)))
	resume()
	w.maker.awaitEnd("p", process.Completed)
}
