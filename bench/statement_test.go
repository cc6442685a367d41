package bench

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

// measureStatement finds a period among the entries of a million payments, and exports them all in both forms.
func measureStatement(b *testing.B, w *testbed.World, server int) {
	b.Helper()
	api, status := pb.NewAccountServiceClient(w.Conn), w.Maker.Status("run-0~e42")
	early := status.GetEntries()[0].GetTime().AsTime()
	from, posted := early.AddDate(0, 0, -1).Format(time.DateOnly), *recordCount-*recordCount/500
	b.ReportMetric(alone(b, 5, func(context.Context, string) error {
		_, err := api.ListEntries(w.Maker.Ctx(), &pb.ListEntriesRequest{Org: "demo", Id: recordsAccount, To: early.Format(time.RFC3339Nano)})
		return err
	}), "old-entries-ms")
	b.ReportMetric(alone(b, 5, func(context.Context, string) error {
		_, err := api.GetStatement(w.Maker.Ctx(), &pb.GetStatementRequest{Org: "demo", Id: recordsAccount, From: from})
		return err
	}), "first-page-ms")
	b.ReportMetric(peakMB(b, server), "server-MB-before")
	for _, form := range []string{"csv", "xml"} {
		began := time.Now()
		require.Greater(b, countLines(b, w.Maker, "/v1/orgs/demo/accounts/"+recordsAccount+"/statement."+form+"?from="+from), posted)
		b.ReportMetric(float64(posted)/time.Since(began).Seconds(), form+"-lines/s")
	}
	b.ReportMetric(peakMB(b, server), "server-MB-after")
	b.ReportMetric(0, "ns/op")
}
