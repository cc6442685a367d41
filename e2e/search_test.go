package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func withMetadata(id string, metadata map[string]string, changes ...func(*pb.Payment)) *pb.StartRequest {
	return &pb.StartRequest{Id: id, Metadata: metadata, Process: &pb.StartRequest_Payment{Payment: testbed.Payment(changes...)}}
}

func TestMetadataIsKeptAndIsPartOfTheRequest(t *testing.T) {
	w := testbed.Up(t)
	full := map[string]string{}
	for i := range process.MaxMetadataKeys {
		full[fmt.Sprint("key", i)] = strings.Repeat("é", process.MaxMetadataValue)
	}
	w.Maker.Start(withMetadata("p1", full))
	assert.Equal(t, full, w.Maker.AwaitEnd("p1", process.Completed).GetMetadata())
	events, err := pb.NewWebhookServiceClient(w.Conn).ListEvents(w.Maker.Ctx(), &pb.ListEventsRequest{Org: "demo"})
	require.NoError(t, err)
	require.NotEmpty(t, events.GetEvents())
	assert.Equal(t, full, events.GetEvents()[0].GetData().GetStatus().GetMetadata())

	again, err := w.Maker.TryStart(withMetadata("p1", full))
	require.NoError(t, err)
	assert.False(t, again.GetCreated())
	_, err = w.Maker.TryStart(withMetadata("p1", nil))
	assert.Equal(t, codes.AlreadyExists, status.Code(err))

	full["one more"] = ""
	for want, metadata := range map[string]map[string]string{
		"has 51 keys": full, "metadata[k]: has 501 characters": {"k": strings.Repeat("x", 501)}, `the key "a[b]"`: {"a[b]": ""}, "control character": {"k": "\x1b[2J"},
	} {
		_, err = w.Maker.TryStart(withMetadata("bad", metadata))
		require.ErrorContains(t, err, want)
	}

	w.MustSluice("start", "onboarding", "o1", "--account", "new", "--currency", "EUR", "--holder", "Ada Tiles", "--country", "DE", "--metadata", `crm=a,"b"=c`)
	assert.Contains(t, w.MustSluice("status", "o1"), `crm=a,"b"=c`)
	assert.Contains(t, w.MustSluice("list", "--metadata", `crm=a,"b"=c`, "--text", "tiles", "--account", "new"), "o1")
}

func TestSearchAndExport(t *testing.T) {
	w := testbed.Up(t)
	first := w.Maker.Start(withMetadata("inv-1042", map[string]string{"invoice": "INV/2027/001"}, testbed.Amount("77.70"), testbed.Memo("=SUM(A1) für Jürgen")))
	assert.Equal(t, []string{"inv-1042"}, w.Maker.List(&pb.ListRequest{Text: "JURGEN inv-1042"}), "as soon as Start returns")
	w.Maker.Start(&pb.StartRequest{Id: "run", Metadata: map[string]string{"month": "01"}, Process: &pb.StartRequest_Batch{Batch: &pb.Batch{
		Account: "eur", File: w.Maker.Upload(testbed.Payroll(1, 3)),
	}}})
	w.Maker.Pay("007", func(p *pb.Payment) {
		p.Account, p.Amount = "usd", &pb.Money{Value: "500.00", Currency: "USD"}
		p.Beneficiary = &pb.Beneficiary{Name: "Ada Tiles", RoutingNumber: "021000021", AccountNumber: "00012345678901234"}
	})
	for _, id := range []string{"inv-1042", "run", "007"} {
		w.Maker.AwaitEnd(id, process.Completed)
	}

	started := first.GetStartedAt().AsTime().Format(time.RFC3339Nano)
	for query, want := range map[string]string{
		"":                                    "007 run inv-1042",
		"withItems=true&kind=KIND_PAYMENT":    "007 run~e3 run~e2 run~e1 inv-1042",
		"metadata[invoice]=INV/2027/001":      "inv-1042",
		"metadata%5Bmonth%5D=01&maxAmount=10": "run~e3 run~e2 run~e1",
		"metadata[month]=1":                   "",
		"text=salary+2":                       "run~e2",
		"text=00012345678901234":              "007",
		"account=usd":                         "007",
		"minAmount=77.7&maxAmount=77.7":       "inv-1042",
		"startedBefore=" + started:            "",
		"text=fur&startedAfter=" + started:    "inv-1042",
	} {
		code, body := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/workflows?"+query, "")
		require.Equal(t, http.StatusOK, code, body)
		var ids []string
		for _, s := range testbed.DecodeJSON[struct{ Statuses []struct{ ID string } }](t, body).Statuses {
			ids = append(ids, s.ID)
		}
		assert.Equal(t, want, strings.Join(ids, " "), query)
	}
	assert.Equal(t, map[string]string{"month": "01"}, w.Maker.Status("run~e1").GetMetadata())

	code, file := w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/payments.csv", "")
	require.Equal(t, http.StatusOK, code, file)
	assert.Equal(t, file, w.MustSluice("export", "payments"))
	require.True(t, strings.HasPrefix(file, "\ufeffid,"))
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 6)
	assert.Subset(t, rows[1], []string{"'007", "500.00", "USD", "usd", "Ada Tiles", "021000021/00012345678901234", "completed"})
	assert.Subset(t, rows[2], []string{"run~e3", "run", `{"month":"01"}`})
	assert.Subset(t, rows[5], []string{"'=SUM(A1) für Jürgen", first.GetReference()})
	_, file = w.Maker.JSON(http.MethodGet, "/v1/orgs/demo/payments.csv?metadata[month]=01&text=e2", "")
	assert.Equal(t, 2, strings.Count(file, "\n"))

	for path, want := range map[string]int{
		"demo/payments.csv?txt=a": 400, "demo/payments.csv?minAmount=x": 400, "demo/payments.csv?kind=KIND_CASE": 400, "demo/workflows?metadata=a": 400,
		"demo/workflows?metadata[a]=1&metadata[a]=2": 400, "demo/workflows?text[a]=1": 400, "other/payments.csv": 404, "-/payments.csv": 404,
	} {
		code, body := w.Maker.JSON(http.MethodGet, "/v1/orgs/"+path, "")
		assert.Equal(t, want, code, "%s: %s", path, body)
	}
}
