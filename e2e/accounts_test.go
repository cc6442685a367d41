package e2e

import (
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

func TestAnAccountsEntriesAndStatementSayWhoAndWhat(t *testing.T) {
	w := testbed.Up(t)
	const account = "/v1/orgs/demo/accounts/eur"
	yesterday := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly)
	get := func(u *testbed.User, path string, want int) string {
		code, body := u.JSON(http.MethodGet, account+path, "")
		require.Equal(t, want, code, body)
		return body
	}
	paid := w.Maker.AwaitEnd(w.Maker.Pay("p", testbed.Memo("=Invoice 7")).GetId(), process.Completed)
	w.Maker.AwaitEnd(w.PayIn("1", "eur", "Bo & Söhne"), process.Completed)
	w.Maker.AwaitEnd(w.Maker.StartBatch("b", []byte("id,name,iban,amount\nr1,Cy Young,DE89370400440532013000,5.00\n")).GetId(), process.Completed)
	correct(w, "secret-case", "platform/capital-eur", "demo/eur")
	openCase(w, "secret-freeze", false)
	closeCase(w, "secret-freeze", reject)

	type entry struct{ Description, Counterparty, ProcessID string }
	entries := func(query string) []entry {
		return testbed.DecodeJSON[struct{ Entries []entry }](t, get(w.Maker, "/entries?"+query, http.StatusOK)).Entries
	}
	assert.Equal(t, []entry{
		{"Correction", "", ""}, {"Payment", "Cy Young", "b~r1"}, {"Held for a payment", "Cy Young", "b~r1"}, {"Pay-in", "Bo & Söhne", "in~sandbox~1"},
		{"=Invoice 7", "Ada Tiles GmbH", "p"}, {"=Invoice 7", "Ada Tiles GmbH", "p"}, {"Account opened", "", ""},
	}, entries("from="+yesterday))
	held := paid.GetEntries()[0].GetTime().AsTime().Format(time.RFC3339Nano)
	assert.Len(t, entries("from="+held+"&to="+held), 1)
	assert.Empty(t, entries("to=2020-01-01"))
	assert.Contains(t, w.MustSluice("entries", "eur", "--from", held, "--to", held), "Ada Tiles GmbH")
	assert.Contains(t, get(w.Operator, "", http.StatusOK), "secret-freeze")
	assert.NotContains(t, get(w.Maker, "", http.StatusOK), "secret")

	sheet := get(w.Operator, "/statement.csv?from="+yesterday, http.StatusOK)
	assert.Contains(t, sheet, ",'=Invoice 7,Ada Tiles GmbH,-100.00,EUR,999900.00,DE89370400440532013000,"+paid.GetReference()+",p,")
	assert.Contains(t, sheet, ",Closing balance,,,EUR,1000095.00,")
	assert.NotContains(t, sheet, "secret")
	assert.Equal(t, sheet, w.MustSluice("account-statement", "eur", "--from", yesterday))
	assert.Equal(t, 3, strings.Count(get(w.Maker, "/statement.csv?to=2020-01-31", http.StatusOK), "\n"), "before the account was opened")
	for _, camt := range []string{
		get(w.Maker, "/statement.xml?from="+yesterday, http.StatusOK), w.MustSluice("account-statement", "rail-eur", "--org", "platform", "--from", yesterday, "--xml"),
	} {
		read := w.MustSluice("statement", testbed.PutFile(t, t.TempDir(), "camt.xml", camt))
		assert.Contains(t, read, paid.GetReference())
		assert.Contains(t, read, "Bo & Söhne")
	}
	assert.Contains(t, get(w.Maker, "/statement.xml?from=31.1.2027", http.StatusBadRequest), "is not a day")
	assert.Contains(t, get(w.Maker, "/statement.csv?form=2027-01-01", http.StatusBadRequest), "is not a query parameter")
	get(w.User("eve", "other", process.Maker), "/statement.csv", http.StatusNotFound)

	api, req := pb.NewAccountServiceClient(w.Conn), &pb.GetStatementRequest{Org: "demo", Id: "eur", From: yesterday, PageSize: 3}
	page, err := api.GetStatement(w.Maker.Ctx(), req)
	require.NoError(t, err)
	assert.NotEmpty(t, page.GetStatement().GetHolder())
	correct(w, "meanwhile", "platform/capital-eur", "demo/eur")
	req.PageToken = page.GetNextPageToken()
	page, err = api.GetStatement(w.Maker.Ctx(), req)
	require.NoError(t, err)
	assert.Len(t, page.GetLines(), 2, "what is booked between the pages is in none of them")
}
