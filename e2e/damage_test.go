package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestDamagedRecordsAreNamedAndStopNoOther(t *testing.T) {
	w := testbed.Up(t)
	damage := map[string]string{
		"garbage":  `UPDATE processes SET status = x'ffffff', started = FALSE WHERE id = 'garbage'`,
		"empty":    `UPDATE processes SET status = x'' WHERE id = 'empty'`,
		"amount":   `UPDATE processes SET status = CAST(replace(status, '100.00', '1x0.00') AS BLOB) WHERE id = 'amount'`,
		"decision": `INSERT INTO decisions (reference, actor, id, stamped_at, pending, undelivered, decision) SELECT reference, 'a', 'd', 1, TRUE, TRUE, x'ffffff' FROM processes WHERE id = 'decision'`,
		"nobody":   `INSERT INTO decisions (reference, actor, id, stamped_at, pending, undelivered, decision) SELECT reference, 'a', 'd', 1, TRUE, TRUE, x'' FROM processes WHERE id = 'nobody'`,
	}
	w.Maker.Pay("healthy", testbed.NeedsApproval)
	for id := range damage {
		w.Maker.Pay(id, testbed.NeedsApproval)
	}
	testbed.Eventually(t, "all are recorded", func() bool { return len(w.Maker.List(&pb.ListRequest{Wait: approval})) == 1+len(damage) })
	healthy := w.Maker.Status("healthy")
	for _, statement := range damage {
		w.Exec("sluice.db", statement)
	}

	assert.Equal(t, []string{"healthy"}, w.Maker.List(&pb.ListRequest{PageSize: 1}))
	examined, err := w.Sluice("doctor")
	require.Error(t, err)
	replayed, err := w.Sluice("replay")
	require.Error(t, err)
	assert.Contains(t, replayed, "1 open processes replay")
	for id := range damage {
		assert.Contains(t, examined, "damaged record: demo/"+id)
		assert.Contains(t, replayed, "demo/"+id)
		assert.Contains(t, w.Up.Printed.String(), "the record of demo/"+id)
		_, err := w.Maker.TryStatus(id)
		assert.Contains(t, testbed.RequireError(t, err, codes.DataLoss, "RECORD_DAMAGED"), "demo/"+id)
	}
	_, _, metrics := testbed.Fetch(t, http.MethodGet, w.MetricsURL, nil, "")
	assert.Regexp(t, `(?m)^sluice_open_processes.*approval.* 6$`, metrics)

	// Only the sweep delivers this decision, which is behind the damaged ones.
	db, err := store.OpenSQLite(w.File("sluice.db"))
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Write(t.Context(), func(tx store.Tx) error {
		return tx.PutDecisions([]store.Addressed{{Reference: process.ReferenceOf(healthy), Decision: &pb.Decision{
			DecisionId: "d", Reference: healthy.GetReference(), Actor: &pb.Actor{Org: "demo", Subject: "alice"},
			Verdict: cancel, Outcome: process.Pending, Time: healthy.GetStartedAt(),
		}}})
	}))
	w.Maker.AwaitEnd("healthy", process.Cancelled)
	testbed.Eventually(t, "the sweep names them", func() bool { return strings.Count(w.Up.Printed.String(), "the sweep passes over") == 3 })
}

func TestLongPollsThatTimeOutTogetherAllGetTheirStatus(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	version := w.Maker.AwaitWait("p", approval).GetVersion()
	poll := func(callers int) int {
		var stale, failed atomic.Int64
		together := time.Now().Add(3 * time.Second)
		testbed.Concurrently(callers, func(int) {
			res, err := w.Maker.API().GetStatus(w.Maker.Ctx(),
				&pb.GetStatusRequest{Org: "demo", Id: "p", AfterVersion: &version, Timeout: durationpb.New(max(0, time.Until(together)))})
			if err != nil || res.GetStatus().GetVersion() != version {
				failed.Add(1)
			} else if res.GetStatus().GetStale() {
				stale.Add(1)
			}
		})
		require.Zero(t, failed.Load())
		return int(stale.Load())
	}
	// On a busy machine a worker may miss a query, and then stale is true.
	testbed.Eventually(t, "none is stale", func() bool { return poll(2000) == 0 })
	resume := w.WithoutWorker()
	defer resume()
	assert.Equal(t, 50, poll(50))
}
