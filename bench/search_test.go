package bench

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

const searchTargetMS = 50

type timedSearch struct {
	name  string
	req   *pb.ListRequest
	finds bool
}

func searches(w *testbed.World) []timedSearch {
	old := w.Maker.Status("run-0~e42")
	return []timedSearch{
		{"rare word", &pb.ListRequest{Text: "INV/0000123"}, true},
		{"name", &pb.ListRequest{Text: old.GetPayment().GetBeneficiary().GetName()}, true},
		{"IBAN", &pb.ListRequest{Text: old.GetPayment().GetBeneficiary().GetIban()}, true},
		{"reference", &pb.ListRequest{Text: old.GetReference()}, true},
		{"word in every record", &pb.ListRequest{Text: "invoice"}, true},
		{"beginning of a word", &pb.ListRequest{Text: "frei"}, true},
		{"words that seldom meet", &pb.ListRequest{Text: "rent freight"}, true},
		{"no match", &pb.ListRequest{Text: "invoice zzyzx"}, false},
		{"narrow amounts", &pb.ListRequest{MinAmount: "500.00", MaxAmount: "500.50"}, true},
		{"wide amounts", &pb.ListRequest{MinAmount: "10", Account: recordsAccount}, true},
		{"wide amounts, rare words", &pb.ListRequest{MinAmount: "10", Text: "rent freight"}, true},
		{"no such amount", &pb.ListRequest{MinAmount: "20000", Text: "invoice"}, false},
		{"old dates", &pb.ListRequest{StartedAfter: "2025-01-01", StartedBefore: "2025-01-08"}, true},
		{"a payment's metadata", &pb.ListRequest{Metadata: map[string]string{"order": "5007"}}, true},
		{"a batch's metadata", &pb.ListRequest{Metadata: map[string]string{"run": "0"}}, true},
		{"common word, rare state", &pb.ListRequest{Text: "invoice", State: pb.State_STATE_CANCELLED}, true},
		{"common word, no such state", &pb.ListRequest{Text: "invoice", State: pb.State_STATE_RETURNED}, false},
	}
}

// slowestPage is the worst median among a search's first pages.
func slowestPage(b *testing.B, u *testbed.User, s timedSearch) (worst float64) {
	b.Helper()
	s.req.Org = u.Org
	for page := 0; page < 3 && (page == 0 || s.req.GetPageToken() != ""); page++ {
		var res *pb.ListResponse
		worst = max(worst, alone(b, 5, func(context.Context, string) (err error) {
			res, err = u.API().List(u.Ctx(), s.req)
			return err
		}))
		if s.req.PageToken = res.GetNextPageToken(); page == 0 {
			require.Equal(b, s.finds, len(res.GetStatuses()) > 0, s.name)
		}
	}
	return worst
}

// countLines downloads a file without keeping it.
func countLines(b *testing.B, u *testbed.User, path string) (lines int) {
	b.Helper()
	req, err := http.NewRequestWithContext(b.Context(), http.MethodGet, u.World.HTTPURL+path, nil)
	require.NoError(b, err)
	req.Header.Set("Authorization", "Bearer "+u.Token)
	res, err := http.DefaultClient.Do(req)
	require.NoError(b, err)
	defer res.Body.Close()
	require.Equal(b, http.StatusOK, res.StatusCode)
	scanner := bufio.NewScanner(res.Body)
	for scanner.Scan() {
		lines++
	}
	require.NoError(b, scanner.Err())
	return lines
}

// measureSearch times pages of searches among a million payments, and exports them all.
func measureSearch(b *testing.B, w *testbed.World, server int) {
	b.Helper()
	var slowest float64
	for _, s := range searches(w) {
		took := slowestPage(b, w.Maker, s)
		fmt.Printf("%-28s %5.1f ms\n", s.name, took)
		slowest = max(slowest, took)
	}
	before, began := peakMB(b, server), time.Now()
	require.Equal(b, 1+*recordCount, countLines(b, w.Maker, "/v1/orgs/demo/payments.csv"))
	b.ReportMetric(float64(*recordCount)/time.Since(began).Seconds(), "export-rows/s")
	// A benchmark that misses its target shows no metrics.
	fmt.Printf("export: %s, and the server's peak went from %.0f to %.0f MB\n", time.Since(began).Round(time.Second), before, peakMB(b, server))
	b.ReportMetric(before, "server-MB-before-export")
	b.ReportMetric(peakMB(b, server), "server-MB-after-export")
	b.ReportMetric(slowest, "slowest-page-ms")
	b.ReportMetric(0, "ns/op")
	assert.Less(b, slowest, float64(searchTargetMS))
}
