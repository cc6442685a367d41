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
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAFloodOfStartsIsRefusedAndLosesNothing(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "maxBacklog: 2"))
	w.Maker.Pay("first", testbed.Amount("1"))
	w.Maker.AwaitEnd("first", process.Completed)
	f := &testbed.Flood{World: w}
	for i := range 200 {
		f.Send(fmt.Sprint("p", i))
	}
	f.Sending.Wait()
	assert.NotEmpty(t, f.Accepted)
	assert.NotEmpty(t, f.Refused)
	f.AssertNothingLost(1)
}

func TestOneOrgsFloodRefusesNoOtherOrgsStart(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "maxBacklog: 8\n"+testbed.OtherOrg))
	other := w.User("otto", "other", process.Maker)
	other.Org = "other"
	w.Maker.Pay("first", testbed.Amount("1"))
	w.Maker.AwaitEnd("first", process.Completed)
	f := &testbed.Flood{World: w}
	for round := range 5 {
		for i := range 100 {
			f.Send(fmt.Sprint("p", round, "-", i))
		}
		other.Pay(fmt.Sprint("o", round), testbed.Amount("1"))
	}
	f.Sending.Wait()
	assert.NotEmpty(t, f.Refused)
	other.AwaitEnd("o4", process.Completed)
}

func TestWhatAFullBacklogStillTakes(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "maxBacklog: 1"))
	resume := w.WithoutWorker()
	for _, id := range []string{"a", "b", "c"} {
		w.Maker.Pay(id)
	}
	// This is how it looks while a busy worker is behind.
	w.Exec("sluice.db", fmt.Sprintf(`INSERT INTO intake VALUES (1, 'SL', %d)`, time.Now().Add(time.Hour).UnixMicro()))

	code, header, body := testbed.Fetch(t, http.MethodPost, w.HTTPURL+"/v1/orgs/demo/workflows", http.Header{"Authorization": {"Bearer " + w.Maker.Token}}, goodStart)
	assert.Equal(t, http.StatusTooManyRequests, code)
	assert.Contains(t, body, "OVERLOADED")
	assert.Contains(t, []string{"1", "2", "3"}, header.Get("Retry-After"))

	w.Maker.Pay("a")
	_, err := w.Maker.TryDecide("b", noWait, cancel)
	require.NoError(t, err)
	w.Analyst.Start(&pb.StartRequest{Id: "look", Process: &pb.StartRequest_Case{Case: &pb.Case{Title: "A tip", Account: "usd"}}})
	assert.Equal(t, http.StatusOK, w.CallBack(`{"type": "transfer.received", "data": {"id": "in", "org": "demo", "account": "jpy",
		"amount": {"value": "1", "currency": "JPY"}, "sender": {"name": "Ada"}}}`))

	resume()
	w.Maker.AwaitEnd("b", process.Cancelled)
	testbed.Eventually(t, "there is room again", func() bool {
		_, body := w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows", goodStart)
		return strings.Contains(body, "STATE_RUNNING")
	})
}
