package e2e

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

const rowsWithABadOne = "name,iban,amount\n=1+1 <b id=planted>Ada</b>,DE89370400440532013000,10.00\nBo Lind,DE89370400440532013001,20.00\n"

func TestABatchOnTheCommandLine(t *testing.T) {
	testenv.Program(t, "curl")
	w := testbed.Up(t)
	out := pasteFrom(w, "docs/batches.md")
	assert.Regexp(t, `(?s)The largest rows:.*?\n6 +e5 +Ines Carvalhosa .*\n7 +e6 +Jonas Feldkamp [^\n]*repeats an earlier row`, out)
	assert.Contains(t, out, "Applied: e6, 4,120.50 EUR to Jonas Feldkamp, is cancelled")
	assert.Contains(t, out, "5 completed, 1 cancelled")
	w.Maker.AwaitWait("payroll-02", approval)
	assert.Regexp(t, `Same file as +payroll-01`, w.MustSluice("status", "payroll-02"))
	w.MustSluice("decide", "payroll-02", "cancel")
	w.Maker.AwaitEnd("payroll-02", process.Cancelled)
	w.Maker.AssertBalance("eur", "979964.25", "0.00")

	dropped, err := csv.NewReader(strings.NewReader(w.MustSluice("items", "payroll-01", "--state", "cancelled", "--csv"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, dropped, 2)
	assert.Equal(t, []string{"7", "e6"}, dropped[1][:2])
	for row, want := range map[string]string{"e1": "ended", "e9": `no row with the id "e9"`} {
		out, err = w.Sluice("drop", "payroll-01", row)
		require.Error(t, err)
		assert.Contains(t, out, want)
	}

	out = w.MustSluice("start", "batch", "bad", "--account", "eur", "--rows", testbed.PutFile(t, t.TempDir(), "bad.csv", rowsWithABadOne))
	assert.Regexp(t, `The bad rows:\n.*\n3 +row-3 +Bo Lind .* bad +IBAN: `, out)
	assert.Contains(t, w.MustSluice("items", "bad", "--csv"), ",'=1+1 ")
}

func TestFilesAndItemsAreTheirOrgsAlone(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "accounts:\n  - {org: demo, id: eur, currency: EUR, opening: \"1000\"}\n  - {org: other, id: eur, currency: EUR, opening: \"1000\"}\n"))
	other := w.User("eve", "other", process.Maker).In("other")
	file := w.Maker.StartBatch("ours", testbed.Payroll(1, 3)).GetBatch().GetFile()
	refusal := func(file string) string {
		_, err := other.TryStart(&pb.StartRequest{Id: "theirs", Process: &pb.StartRequest_Batch{Batch: &pb.Batch{Account: "eur", File: file}}})
		return testbed.RequireError(t, err, codes.InvalidArgument, "INVALID_REQUEST")
	}
	assert.Contains(t, refusal(file), "batch.file")
	assert.Equal(t, refusal(strings.Repeat("0", 64)), refusal(file))
	w.Maker.AwaitEnd("ours", process.Completed)
	w.Maker.Pay("single")

	const org = "/v1/orgs/demo/"
	for _, c := range []struct {
		user         *testbed.User
		method, path string
		want         int
	}{
		{other, http.MethodPost, "files", http.StatusNotFound},
		{w.Approver, http.MethodPost, "files", http.StatusForbidden},
		{w.Operator, http.MethodPost, "files", http.StatusForbidden},
		{other, http.MethodGet, "workflows/ours/items", http.StatusNotFound},
		{other, http.MethodGet, "workflows/ours/items.csv", http.StatusNotFound},
		{w.Approver, http.MethodGet, "workflows/ours/items?state=STATE_COMPLETED&pageSize=2", http.StatusOK},
		{w.Operator, http.MethodGet, "workflows/ours/items.csv", http.StatusOK},
		{w.Maker, http.MethodGet, "workflows/ours/items?pageToken=4294967297", http.StatusBadRequest},
		{w.Maker, http.MethodGet, "workflows/single/items.csv", http.StatusBadRequest},
	} {
		code, body := c.user.JSON(c.method, org+c.path, "")
		assert.Equal(t, c.want, code, "%s: %s", c.path, body)
	}
}

func TestConsoleTakesABatchFromUploadToItsEnd(t *testing.T) {
	w := testbed.Up(t)
	b := w.BrowseAs("Maker")
	upload := func(name, rows string) {
		b.Fill("From account", "eur")
		require.Equal(t, "true", b.Eval("("+testbed.Labelled("Ask for approval, even below the threshold")+").checked = true"))
		b.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{testbed.PutFile(t, t.TempDir(), name, rows)}))
		b.Press("Review")
		b.Press("Start batch")
	}
	b.Press("Batches")
	b.Press("New batch")
	b.Look("batch-form")
	upload("bad.csv", rowsWithABadOne)
	b.See("1 of its 2 rows cannot be paid")
	assert.Contains(t, b.Eval("document.querySelector('#items .error').textContent"), "IBAN")
	b.Look("batch-invalid")
	b.Press("All rows")
	b.See("<b id=planted>Ada</b>")
	assert.Equal(t, "null", b.Eval("document.querySelector('#planted')"))

	b.Press("start a new batch")
	const ada = ",Ada Tiles GmbH,DE89370400440532013000,100.00,Tiles\n"
	upload("march.csv", string(testbed.Payroll(1, 50))+"a1"+ada+"a2"+ada)
	b.See("An approver other than demo-maker")
	b.Press("With a warning")
	b.Confirm("Drop this row")
	b.See("Cancelled: 1 row")

	b.Press("Approver")
	assert.Equal(t, "undefined", b.Eval(testbed.ByText("button", "Drop this row")))
	review := b.Eval("document.querySelector('#review').innerText")
	for _, want := range []string{"in 52 payments", "march.csv", "1 row with the bank account and amount of an earlier one", "Ada Tiles GmbH"} {
		assert.Contains(t, review, want)
	}
	b.Look("batch")
	b.Press("Approve")
	b.See("less 100.00 EUR in 1 dropped row")
	b.Press("Confirm")
	b.See("51 completed, 1 cancelled")
	b.Press("Completed: 51 rows")
	b.Press("Next page")
	assert.Equal(t, "1", b.Eval("document.querySelectorAll('#items tbody tr').length"))
	b.Press("Ada Tiles GmbH")
	b.See("Paid to Ada Tiles GmbH")

	id := w.Maker.List(&pb.ListRequest{Kind: pb.Kind_KIND_BATCH})[0]
	assert.Equal(t, 53, strings.Count(w.VisitAs("demo-maker").Get("/processes/demo/"+id+"/items.csv"), "\n"))
}
