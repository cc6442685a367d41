package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func timesAudited(w *testbed.World, action pb.Action) (n int) {
	w.T.Helper()
	res, err := pb.NewAuditServiceClient(w.Conn).ListAuditRecords(w.Operator.Ctx(), &pb.ListAuditRecordsRequest{Org: "demo", PageSize: 500})
	require.NoError(w.T, err)
	for _, r := range res.GetRecords() {
		if r.GetAction() == action {
			n++
		}
	}
	return n
}

func assertMarked(t *testing.T, b *testbed.Browser, label, typed, complaint string) {
	t.Helper()
	assert.Contains(t, b.Eval(testbed.Labelled(label)+".parentElement.innerText"), complaint)
	assert.Equal(t, typed, b.Value(label))
}

func TestConsoleKeepsWebhooksAndTheirTrail(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, allowLoopback))
	erp := newReceiver(t)
	erp.down.Store(true)
	b := w.BrowseAs("Maker")
	secretShown := func() string { return b.Eval("document.getElementById('secret')?.textContent") }
	b.Press("Settings and audit")
	b.Press("Webhooks")
	b.Press("Add an endpoint")
	b.Fill("Name", "our erp", "URL", erp.URL)
	b.Press("Add endpoint")
	assertMarked(t, b, "Name", "our erp", "1 to 64 letters")
	b.Look("new-endpoint")
	b.Fill("Name", "erp")
	b.Press("Add endpoint")
	first := secretShown()
	b.Look("secret")
	b.Reload()
	b.See("A secret is shown only once")
	assert.NotContains(t, b.Text(), first)
	b.Back()
	b.Open(w.ConsoleURL + "/webhooks")

	w.Maker.Pay("p", testbed.NeedsApproval)
	b.Press("erp")
	b.See("It answered 503 Service Unavailable")
	b.Look("endpoint")
	erp.down.Store(false)
	b.Fill("Event number", "7")
	b.Press("Send it again")
	assertMarked(t, b, "Event number", "7", "no event with this number")
	b.Press("Resend")
	b.See("1. Began to wait for approval")
	b.Press("Confirm")
	b.See("Delivered")
	erp.take(t, 1, first)
	b.Back()
	b.See("This was done by demo-maker")
	b.Press("Go back")

	b.Press("Rotate the secret")
	b.Look("rotate")
	assert.Zero(t, timesAudited(w, pb.Action_ACTION_ROTATE_SECRET), "nothing is done before it is confirmed")
	rotation := b.Eval("location.pathname + location.search")
	b.Press("Confirm")
	second := secretShown()
	assert.NotEqual(t, first, second)
	maker := w.VisitAs("demo-maker")
	_, again := maker.Send(rotation, url.Values{})
	assert.Contains(t, strings.ReplaceAll(again, "&#43;", "+"), second, "a form that is sent twice has one answer")
	assert.Equal(t, 1, timesAudited(w, pb.Action_ACTION_ROTATE_SECRET))
	w.Approver.Decide("p", approval, reject)
	erp.take(t, 1, first, second)

	resending := regexp.MustCompile(`action="(/webhooks/.+?)"`).FindStringSubmatch(maker.Get("/webhooks/demo/erp/resend?event=2"))[1]
	var clicks sync.WaitGroup
	for range 4 {
		clicks.Go(func() { maker.Send(strings.ReplaceAll(resending, "&amp;", "&"), url.Values{}) })
	}
	clicks.Wait()
	assert.Equal(t, 2, timesAudited(w, pb.Action_ACTION_RESEND_EVENT), "one for each event")

	for _, subject := range []string{"demo-approver", "demo-operator"} {
		reader := w.VisitAs(subject)
		assert.NotRegexp(t, "Resend|Rotate|Delete|Add an", reader.Get("/webhooks/demo/erp")+reader.Get("/webhooks"))
		code, _ := reader.Send(rotation, url.Values{})
		assert.Equal(t, http.StatusForbidden, code)
	}

	for i := range 50 {
		_, err := pb.NewWebhookServiceClient(w.Conn).Resend(w.Maker.Ctx(), &pb.ResendRequest{Org: "demo", Id: "erp", EventNumber: 1})
		require.NoError(t, err)
		w.Maker.Pay(fmt.Sprint("more-", i), testbed.NeedsApproval)
	}
	testbed.Eventually(t, "the feed has a second page", func() bool { return strings.Contains(maker.Get("/webhooks/events"), "52. Began") })
	b.Press("Go to the endpoint")
	b.Press("Next page")
	b.See("It answered 200 OK")
	b.Press("Previous page")
	b.See("Event 52")
	b.Confirm("Delete the endpoint")
	b.See("demo has no endpoint")
	b.Look("endpoints")
	for range 2 {
		b.Back()
		b.See("There is no endpoint erp")
	}

	b.Open(w.ConsoleURL + "/webhooks/events")
	b.Look("events")
	assert.NotContains(t, b.Text(), "2. Rejected")
	b.Press("Previous page")
	b.See("2. Rejected")
	b.Press("Next page")
	b.See("52. Began to wait for approval")

	b.Press("Audit trail")
	b.See("Deleted the endpoint erp")
	b.Press("Next page")
	b.See("Rotated the secret of erp")
	b.Look("audit")
	b.Press("Previous page")
	b.Fill("Last day", time.Now().UTC().Format(time.DateOnly))
	b.Press("Show")
	b.See("Deleted the endpoint erp")
	b.Fill("First day", "2020-01-02", "Last day", "2020-01-01")
	b.Press("Show")
	assertMarked(t, b, "Last day", "2020-01-01", "before the first day")
	b.Fill("Last day", "2020-01-02")
	b.Press("Show")
	b.See("Nothing matches")
}

func TestConsoleShowsLimitsAndRevokesClearances(t *testing.T) {
	w := testbed.Up(t)
	for _, id := range []string{"one", "two"} {
		w.Maker.Pay(id, testbed.Sanctioned, testbed.ToAccountOf(id))
		w.Analyst.Resolve(w.Analyst.AwaitWait(id, compliance), approve)
		w.Maker.AwaitEnd(id, process.Completed)
	}
	b := w.BrowseAs("Maker")
	b.Press("Settings and audit")
	assert.NotContains(t, b.Text(), "Clearances")
	code, _ := w.VisitAs("demo-maker").Send("/clearances", nil)
	assert.Equal(t, http.StatusNotFound, code)
	b.See("The platform's")
	b.See("No limit")
	b.Press("Change")
	assert.Equal(t, []string{"EUR", "10000.00", ""}, []string{b.Value("Currency"), b.Value("Approval from"), b.Value("Daily, in all")})
	b.Fill("Approval from", "5000")
	b.Press("Review")
	b.Press("Ask for the change")
	id := w.Maker.AwaitAll(pb.Kind_KIND_LIMITS, 1)[0]
	w.Maker.AwaitWait(id, approval)
	b.Press("Settings and audit")
	b.See("EUR limits; approval from: 5,000.00 EUR")
	b.Look("limits-open")
	w.Approver.Decide(id, approval, approve)
	w.Maker.AwaitEnd(id, process.Completed)

	assert.Contains(t, w.VisitAs("demo-operator").Get("/limits"), "/new/limits?org=demo&amp;limits.approvalFrom=5000.00&amp;limits.currency=EUR")

	b.Open(w.ConsoleURL + "/limits")
	b.Press("Auditor")
	b.See("Asked for by demo-maker, approved by bob")
	assert.NotRegexp(t, "Open changes|Change", b.Text())
	b.Look("limits")
	b.Open(w.ConsoleURL + "/limits?org=platform")
	assertMarked(t, b, "Organisation", "platform", "customer")
	b.Open(w.ConsoleURL + "/limits?org=other")
	b.Press("Clearances")
	b.See("other has no such clearance")
	b.Fill("Organisation", "demo")
	b.Press("Show")
	b.See("Cleared by carol")
	b.See("asked the bank")
	assert.NotContains(t, b.Text(), "Revoke")

	b.Press("Compliance")
	b.See("Payments to DE")
	b.Look("clearances")
	b.Press("Revoke")
	b.See("Also ends")
	b.Look("revoke")
	assert.Zero(t, timesAudited(w, pb.Action_ACTION_REVOKE_CLEARANCE))
	b.Press("Confirm")
	assert.Equal(t, 2, strings.Count(b.Text(), "Revoked by demo-compliance"))
	b.Back()
	b.See("Revoke a clearance")
	assert.NotContains(t, b.Text(), "Confirm")
	b.Press("Go back")
	b.Press("Audit trail")
	b.See("Revoked a clearance")
	assert.NotContains(t, w.VisitAs("demo-viewer").Get("/audit"), "clearance")
}
