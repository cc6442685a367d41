package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func explained(kind callback.Type, s *pb.Status, more string) string {
	return fmt.Sprintf(`{"type": %q, "data": {"reference": %q, "reason": "whispered", %s}}`, kind, s.GetReference(), more)
}

func eventsAbout(t *testing.T, u *testbed.User, id, kind string) (about []*pb.Event) {
	t.Helper()
	feed, err := pb.NewWebhookServiceClient(u.World.Conn).ListEvents(u.Ctx(), &pb.ListEventsRequest{Org: u.Org, PageSize: 500})
	require.NoError(t, err)
	for _, e := range feed.GetEvents() {
		if e.GetData().GetStatus().GetId() == id && e.GetType() == kind {
			about = append(about, e)
		}
	}
	return about
}

func TestWhatABankSaysReachesTheCustomer(t *testing.T) {
	w := testbed.Up(t)
	staff := w.User("olga", process.Platform, process.Operator).In("demo")
	sent := func(id string) *pb.Status {
		w.Maker.Pay(id, silentAbout(id))
		return w.Maker.AwaitWait(id, pb.Wait_WAIT_SETTLEMENT)
	}
	declined := process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED)

	for _, c := range []struct {
		kind       callback.Type
		ending     process.Ending
		code, told string
	}{
		{callback.TransferDeclined, declined, "AC04", "The account is closed."},
		{callback.TransferDeclined, declined, "RR04", ""},
		{callback.TransferReturned, returned, "R02", "The account is closed."},
		{callback.TransferReturned, returned, "R16", ""},
	} {
		id := "p" + fmt.Sprint(len(w.Transfers()))
		require.Equal(t, http.StatusOK, w.CallBack(explained(c.kind, sent(id), `"code": "`+c.code+`"`)))
		s := w.Maker.Await(id, "its end", func(s *pb.Status) bool { return s.GetState() == c.ending.State })
		assert.Equal(t, c.told, s.GetPayment().GetBankReason().GetText())
		assert.Equal(t, c.code, staff.Status(id).GetPayment().GetBankReason().GetCode())
		ends := eventsAbout(t, w.Maker, id, "process.ended")
		seen := []string{protojson.Format(s), protojson.Format(ends[len(ends)-1]), w.VisitAs("demo-maker").Get("/processes/demo/" + id)}
		for _, back := range s.GetPayment().GetReturns() {
			seen = append(seen, protojson.Format(w.Maker.Status(back)))
		}
		for _, text := range seen {
			assert.NotContains(t, text, "whispered")
			if c.told == "" {
				assert.NotRegexp(t, `\b`+c.code+`\b|bankReason|s reason`, text)
			} else {
				assert.Contains(t, text, c.told)
			}
		}
	}

	s := sent("changed")
	first := explained(callback.TransferNoted, s, `"code": "C01", "change": {"accountNumber": "4711"}`)
	require.Equal(t, http.StatusOK, w.CallBack(first))
	w.Maker.Await("changed", "the notice", func(s *pb.Status) bool { return len(s.GetPayment().GetChanges()) == 1 })
	require.Equal(t, http.StatusOK, w.CallBack(testbed.Settled(s)))
	w.Maker.AwaitEnd("changed", process.Completed)
	second := explained(callback.TransferNoted, s, `"code": "C05", "change": {"accountType": "savings"}`)
	for _, notice := range []string{first, second, second} {
		require.Equal(t, http.StatusOK, w.CallBack(notice))
	}
	assert.Equal(t, http.StatusBadRequest, w.CallBack(explained(callback.TransferNoted, s, `"change": {"routingNumber": "call us"}`)))
	changes := w.Maker.Status("changed").GetPayment().GetChanges()
	require.Len(t, changes, 2)
	assert.Equal(t, "4711", changes[0].GetAccountNumber())
	assert.Equal(t, pb.AccountType_ACCOUNT_TYPE_SAVINGS, changes[1].GetAccountType())
	assert.Len(t, eventsAbout(t, w.Maker, "changed", "payment.changed"), 2)
	assert.Len(t, eventsAbout(t, w.Maker, "changed", "process.ended")[0].GetData().GetStatus().GetPayment().GetChanges(), 1)
	assert.Contains(t, w.MustSluice("status", "changed"), "account number 4711")

	assert.Equal(t, "demo", s.GetPayment().GetPayer())
}
