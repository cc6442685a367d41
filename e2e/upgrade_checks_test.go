package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
)

// registerEndpoint returns the endpoint's two secrets, which both sign for a day.
func (u *upgrade) registerEndpoint() (secrets []string) {
	for _, call := range [][2]string{{"", fmt.Sprintf(`{"id": "erp", "url": %q}`, u.endpoint.URL)}, {"/erp:rotate", "{}"}} {
		body := u.call(u.Maker, http.MethodPost, "/v1/orgs/demo/endpoints"+call[0], call[1])
		secrets = append(secrets, testbed.DecodeJSON[struct{ Secret string }](u.T, body).Secret)
	}
	return secrets
}

// listing is a route that lists things, and the field that tells them apart.
type listing struct{ path, field, key string }

var listings = []listing{
	{"-/workflows", "statuses", "reference"},
	{"demo/events", "events", "number"},
	{"demo/endpoints", "endpoints", "id"},
	{"demo/clearances", "clearances", "id"},
	{"demo/accounts/eur/entries", "entries", "number"},
	{"demo/accounts/chf/entries", "entries", "number"},
	{"platform/accounts/rail-eur/entries", "entries", "number"},
	{"platform/accounts/suspense-eur/entries", "entries", "number"},
	{"platform/workflows/with-a-break/report", "lines", "number"},
	{"platform/workflows/alert-approved/transcript", "messages", ""},
}

// readRecords is all that the JSON API lists, by its route and key. What is running may change, and is left out.
func (u *upgrade) readRecords() map[string]any {
	records := map[string]any{}
	for _, l := range listings {
		path := "/v1/orgs/" + l.path
		if l.field != "endpoints" && l.field != "messages" {
			path += "?pageSize=500"
		}
		body := u.call(u.Operator, http.MethodGet, path, "")
		items, _ := testbed.DecodeJSON[map[string]any](u.T, body)[l.field].([]any)
		require.NotEmpty(u.T, items, path)
		for i, item := range items {
			fields, _ := item.(map[string]any)
			if fields["state"] != pb.State_STATE_RUNNING.String() {
				records[fmt.Sprint(l.path, " ", cmp.Or(fields[l.key], any(i)))] = item
			}
		}
	}
	return records
}

func (u *upgrade) assertKept(before, after map[string]any) {
	assert.Empty(u.T, lost("", before, after), "the upgrade changed what the release had stored")
}

// lost lists what one JSON value says and another does not. The other may say more.
func lost(place string, before, after any) (losses []string) {
	switch before := before.(type) {
	case map[string]any:
		after, _ := after.(map[string]any)
		for name, value := range before {
			losses = append(losses, lost(place+"."+name, value, after[name])...)
		}
	case []any:
		after, _ := after.([]any)
		if len(after) < len(before) {
			return []string{fmt.Sprintf("%s had %d items, and has %d", place, len(before), len(after))}
		}
		for i, value := range before {
			losses = append(losses, lost(fmt.Sprintf("%s[%d]", place, i), value, after[i])...)
		}
	default:
		if before != nil && before != "" && before != after {
			return []string{fmt.Sprintf("%s was %v, and is %v", place, before, after)}
		}
	}
	return losses
}

func (u *upgrade) everyProcess() []*pb.Status {
	res, err := u.Operator.API().List(u.Operator.Ctx(), &pb.ListRequest{Org: "-", PageSize: 500})
	require.NoError(u.T, err)
	return res.GetStatuses()
}

func (u *upgrade) assertBooksAreClosed() {
	for _, s := range u.everyProcess() {
		comesToAnEnd(u, s)
	}
	u.Maker.AssertBalance("usd", "900.00", "0.00")
	u.Maker.AssertBalance("chf", "800.00", "0.00")
	u.Maker.AssertBalance("frozen", "1100.00", "0.00")
	u.Maker.AssertBalance("verified", "0.00", "0.00")
	u.AssertBook("rail-chf", "200.00")
	u.AssertBook("blocked-eur", "100.00")
	// A pay-in, a fee and a return's excess, less the cents of three mismatches.
	u.AssertBook("suspense-eur", "107.97")
}

func (u *upgrade) assertEachWasSentOnce() {
	sent := map[string]int{}
	for _, transfer := range u.Transfers() {
		sent[string(transfer.Reference)]++
	}
	for _, s := range u.everyProcess() {
		want := 0
		if s.GetPayment().GetRail() == "sandbox" && (payments.Paid(s) || s.GetReason() == pb.Reason_REASON_SETTLEMENT_DECLINED) {
			want = 1
		}
		assert.Equal(u.T, want, sent[s.GetReference()], "transfers for %s", s.GetId())
	}
	assert.Empty(u.T, u.bank.find("out/*"), "no file was written again")
}

func (u *upgrade) assertEveryEndingWasTold(secrets []string) {
	feed, err := pb.NewWebhookServiceClient(u.Conn).ListEvents(u.Maker.Ctx(), &pb.ListEventsRequest{Org: "demo", PageSize: 500})
	require.NoError(u.T, err)
	delivered := u.endpoint.take(u.test, len(feed.GetEvents()), secrets...)
	for i, e := range feed.GetEvents() {
		assert.EqualValues(u.T, i+1, e.GetNumber())
		assert.Equal(u.T, e.GetId(), delivered[i].GetId())
	}
	for _, s := range u.everyProcess() {
		told := slices.ContainsFunc(delivered, func(e *pb.Event) bool {
			return e.GetType() == "process.ended" && e.GetData().GetStatus().GetReference() == s.GetReference()
		})
		assert.Equal(u.T, s.GetOrg() == "demo" && s.GetCase() == nil, told, "whether demo was told that %s ended", s.GetId())
	}
}
